//! Items that many implementations of [`Adversary`](crate::Adversary) share.

/// The learner is shown nothing.
macro_rules! no_context {
    () => {
        type Context = ();

        #[inline]
        fn context(&self) -> &() {
            &()
        }
    };
}

/// Only the current decision counts.
macro_rules! oblivious {
    () => {
        fn window(&self) -> Option<usize> {
            Some(1)
        }

        fn constant_loss(&self, decision: &Self::Decision) -> Option<f64> {
            Some(self.peek(decision))
        }
    };
}

/// For a wrapper of `self.inner`, of type `A`, that adds to its losses only when the decision changes.
macro_rules! forward_constant_play {
    () => {
        type Context = A::Context;

        #[inline]
        fn context(&self) -> &A::Context {
            self.inner.context()
        }

        fn footprint(&self) -> usize {
            self.inner.footprint()
        }

        fn rounds_left(&self) -> Option<u64> {
            self.inner.rounds_left()
        }

        fn window(&self) -> Option<usize> {
            self.inner.window().map(|window| window.max(2))
        }

        fn constant_loss(&self, decision: &A::Decision) -> Option<f64> {
            self.inner.constant_loss(decision)
        }

        fn constant_gradient(&mut self, decision: &A::Decision) -> Option<bco_core::Gradient<'_>> {
            self.inner.constant_gradient(decision)
        }

        fn best_constant(&self, horizon: u64) -> Option<<A::Decision as ToOwned>::Owned> {
            self.inner.best_constant(horizon)
        }

        fn constant_shape(&self) -> Shape {
            self.inner.constant_shape()
        }
    };
}
