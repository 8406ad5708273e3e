use super::norm_projection::{self, NormScratch};
use crate::matrix::Factor;
use crate::{Gradient, Stream, vector};

/// A compact set of vectors, convex or not, over which a linear function can be minimised.
pub trait LinearOracle {
    /// The number of coordinates of a point.
    fn dimension(&self) -> usize;

    /// Sets `out` to a point of the set whose inner product with `cost` is least.
    fn minimise_linear(&mut self, cost: &[f64], out: &mut [f64]);
}

/// A compact convex set with a centre that lies inside it, within its affine hull.
pub trait ConvexSet: LinearOracle + Clone {
    /// Sets `out` to the centre.
    fn write_centre(&self, out: &mut [f64]);

    /// The radius of a ball around the centre, within the affine hull, that the set contains.
    fn inner_radius(&self) -> f64;

    /// The radius of a ball around the centre that contains the set.
    fn outer_radius(&self) -> f64;

    /// Makes this set `original` shrunk towards its centre by `factor`, in (0, 1], without allocating.
    /// This set must have begun as a clone of `original`.
    fn shrink_from(&mut self, original: &Self, factor: f64);

    /// The least factor by which the set, scaled about its centre, reaches `point` of its affine hull.
    fn gauge(&mut self, point: &[f64]) -> f64;

    /// Moves `point` to the nearest point of the set.
    fn project(&mut self, point: &mut [f64]);

    /// The centre.
    fn centre(&self) -> Vec<f64> {
        let mut centre = vec![0.0; self.dimension()];
        self.write_centre(&mut centre);
        centre
    }

    /// A bound on the distance between two points of the set.
    fn diameter(&self) -> f64 {
        2.0 * self.outer_radius()
    }

    /// A natural unit for a coordinate: half the side of a box with the set's proportions and outer radius.
    fn half_width(&self, _coordinate: usize) -> f64 {
        self.outer_radius() / (self.dimension() as f64).sqrt()
    }

    /// The dimension of the affine hull.
    fn free_dimension(&self) -> usize {
        self.dimension()
    }

    /// Removes from `direction` the part that leaves the affine hull.
    #[inline]
    fn align(&self, _direction: &mut [f64]) {}

    /// Sets `out` to a Gaussian vector along the affine hull, and returns the factor that makes it a
    /// unit vector. Applying that factor in a later loop saves a pass.
    #[inline(always)]
    fn draw_gaussian(&self, stream: &mut Stream, out: &mut [f64]) -> f64 {
        stream.fill_gaussian(out);
        self.align(out);
        let length = vector::norm(out);
        if length > 0.0 { length.recip() } else { draw_again(self, stream, out) }
    }

    /// Sets `out` to a uniform unit vector along the affine hull.
    #[inline]
    fn draw_direction(&self, stream: &mut Stream, out: &mut [f64]) {
        let to_unit = self.draw_gaussian(stream, out);
        vector::scale(out, to_unit);
    }

    /// Sets `out` to a random point of the set: uniform on a box or a ball, and on other sets as far
    /// from the centre, relative to the boundary, as a uniform point would be.
    fn draw_point(&mut self, stream: &mut Stream, out: &mut [f64]) {
        self.draw_point_using(stream, &mut vec![0.0; out.len()], out);
    }

    /// [`draw_point`](Self::draw_point) without allocating, given `scratch` as long as a point.
    fn draw_point_using(&mut self, stream: &mut Stream, scratch: &mut [f64], out: &mut [f64]) {
        let direction = scratch;
        self.draw_direction(stream, direction);
        let radius = self.inner_radius();
        self.write_centre(out);
        vector::add_scaled(out, radius, direction);
        let reach =
            stream.uniform().powf(1.0 / self.free_dimension() as f64) * radius / self.gauge(out);
        self.write_centre(out);
        vector::add_scaled(out, reach, direction);
    }

    /// Moves `point`, which lies in the set, by `-step` times `gradient`, and projects it.
    #[inline]
    fn descend(&mut self, point: &mut [f64], step: f64, gradient: Gradient<'_>) {
        gradient.add_to(point, -step);
        self.project(point);
    }

    /// Moves `point` to the point of the set that is nearest in the norm of the precision of `factor`.
    ///
    /// The search is iterative. It stops at rounding error or after a fixed effort, which only a very
    /// ill-conditioned factor exhausts; either way the result lies in the set.
    fn project_in_norm(&mut self, point: &mut [f64], factor: &Factor, scratch: &mut NormScratch) {
        let radius = self.outer_radius();
        norm_projection::by_dual_descent(
            |point| self.project(point),
            radius,
            point,
            factor,
            scratch,
        );
    }
}

/// Out of line, since a loop around the first draw slows it down.
#[cold]
#[inline(never)]
fn draw_again(set: &impl ConvexSet, stream: &mut Stream, out: &mut [f64]) -> f64 {
    set.draw_gaussian(stream, out)
}
