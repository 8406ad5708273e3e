use std::any::{Any, TypeId};

use bco_adversaries::{Adversary, Charge, Shape};
use bco_core::{Features, Gradient, LossRange, Sees};

use crate::interrupt::Cancellation;

/// An adversary chosen at run time, for decisions of type `D`.
pub struct AnyAdversary<D: ?Sized + ToOwned> {
    inner: Box<dyn Erased<D>>,
    /// Most show nothing, and are spared a call in every round.
    shows_context: bool,
    cancellation: Option<Cancellation>,
}

impl<D: ?Sized + ToOwned + 'static> AnyAdversary<D> {
    /// Hides the type of `adversary`.
    pub fn new<A>(adversary: A) -> Self
    where
        A: Adversary<Decision = D> + Send + 'static,
        Features: Sees<A::Context>,
    {
        // Hiding it twice would cost a second indirect call in every round.
        if let Some(hidden) = (&adversary as &dyn Any).downcast_ref::<Self>() {
            return hidden.clone();
        }
        Self {
            inner: Box::new(adversary),
            shows_context: TypeId::of::<A::Context>() != TypeId::of::<()>(),
            cancellation: None,
        }
    }

    /// The same, but each call on it or a clone first [checks](Cancellation::check) for a cancellation. Every
    /// game and every comparator makes such calls.
    pub fn cancelled_by(self, cancellation: Option<Cancellation>) -> Self {
        Self { cancellation, ..self }
    }

    /// The adversary inside, if it has the type `A`.
    pub fn downcast<A: 'static>(&self) -> Option<&A> {
        self.inner.as_any().downcast_ref()
    }
}

impl<D: ?Sized + ToOwned> Clone for AnyAdversary<D> {
    fn clone(&self) -> Self {
        self.with_inner(self.inner.boxed_clone())
    }
}

impl<D: ?Sized + ToOwned> AnyAdversary<D> {
    fn with_inner(&self, inner: Box<dyn Erased<D>>) -> Self {
        Self { inner, shows_context: self.shows_context, cancellation: self.cancellation.clone() }
    }
}

/// Writes each method once for the object-safe trait, its blanket implementation and the wrapper.
macro_rules! forward {
    ($(fn $method:ident(&$($mutable:ident)? ; $($argument:ident: $type:ty),*) -> $output:ty;)+) => {
        trait Erased<D: ?Sized + ToOwned>: Send {
            fn boxed_clone(&self) -> Box<dyn Erased<D>>;
            fn boxed_relaxation(&self) -> Option<Box<dyn Erased<D>>>;
            fn as_any(&self) -> &dyn Any;
            fn features(&self) -> &Features;
            $(fn $method(&$($mutable)? self, $($argument: $type),*) -> $output;)+
        }

        impl<D: ?Sized + ToOwned, A: Adversary<Decision = D> + Send + 'static> Erased<D> for A
        where
            Features: Sees<A::Context>,
        {
            fn boxed_clone(&self) -> Box<dyn Erased<D>> {
                Box::new(self.clone())
            }

            fn boxed_relaxation(&self) -> Option<Box<dyn Erased<D>>> {
                Some(Box::new(self.convex_relaxation()?))
            }

            fn as_any(&self) -> &dyn Any {
                self
            }

            fn features(&self) -> &Features {
                Sees::see(self.context())
            }

            $(fn $method(&$($mutable)? self, $($argument: $type),*) -> $output {
                Adversary::$method(self, $($argument),*)
            })+
        }

        impl<D: ?Sized + ToOwned> Adversary for AnyAdversary<D> {
            type Decision = D;
            type Context = Features;

            #[inline]
            fn context(&self) -> &Features {
                if self.shows_context { self.inner.features() } else { &[] }
            }

            fn convex_relaxation(&self) -> Option<Self> {
                self.inner.boxed_relaxation().map(|inner| self.with_inner(inner))
            }

            $(#[inline]
            fn $method(&$($mutable)? self, $($argument: $type),*) -> $output {
                if let Some(cancellation) = &self.cancellation {
                    cancellation.check();
                }
                Erased::$method(&$($mutable)? *self.inner, $($argument),*)
            })+
        }
    };
}

forward! {
    fn play(&mut; decision: &D) -> f64;
    fn play_block(&mut; decision: &D, losses: &mut [f64]) -> ();
    fn peek(&; decision: &D) -> f64;
    fn loss_range(&;) -> LossRange;
    fn rounds_left(&;) -> Option<u64>;
    fn window(&;) -> Option<usize>;
    fn spread(&;) -> f64;
    fn switching_charge(&;) -> Option<Charge>;
    fn footprint(&;) -> usize;
    fn lipschitz(&;) -> Option<f64>;
    fn constant_loss(&; decision: &D) -> Option<f64>;
    fn constant_gradient(&mut; decision: &D) -> Option<Gradient<'_>>;
    fn best_constant(&; horizon: u64) -> Option<D::Owned>;
    fn constant_shape(&;) -> Shape;
    fn peek_shape(&;) -> Shape;
}
