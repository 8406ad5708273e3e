use std::borrow::Borrow;

/// The decision of the round before, if there has been one.
pub(crate) struct Previous<D: ?Sized + ToOwned>(Option<D::Owned>);

impl<D: ?Sized + ToOwned> Previous<D> {
    pub const NONE: Self = Self(None);

    #[inline(always)]
    pub fn get(&self) -> Option<&D> {
        self.0.as_ref().map(Borrow::borrow)
    }

    /// Allocates only the first time.
    #[inline(always)]
    pub fn set(&mut self, decision: &D) {
        match &mut self.0 {
            Some(previous) => decision.clone_into(previous),
            None => self.0 = Some(decision.to_owned()),
        }
    }
}

impl<D: ?Sized + ToOwned> Clone for Previous<D> {
    fn clone(&self) -> Self {
        Self(self.get().map(D::to_owned))
    }
}
