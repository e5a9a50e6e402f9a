#include "plume.hpp"

namespace plume {

// Set from the input file. At 2 this is van Albada's limiter.
double sharpness = 2.0;

// Smears the flame front less than minmod does.
double smooth_limiter(double below, double above) {
  const double weight_below = std::pow(std::abs(above), sharpness) + 1e-12;
  const double weight_above = std::pow(std::abs(below), sharpness) + 1e-12;
  return (weight_below * below + weight_above * above) / (weight_below + weight_above);
}

void advect(const Block& block, State& state, State& next, double dt) {
  const double ratio = dt / block.spacing;
#pragma omp parallel for
  for (int k = 1; k <= block.nz; ++k) {
    for (int j = 1; j <= block.ny; ++j) {
      for (int i = 1; i <= block.nx; ++i) {
        const double speed = state(i, j, k, W);
        for (int c = U; c <= FUEL; ++c) {
          const double below = state(i, j, k, c) - state(i, j, k - 1, c);
          const double above = state(i, j, k + 1, c) - state(i, j, k, c);
          const double slope = smooth_limiter(below, above);
          const double flux = speed * (below + 0.5 * (1.0 - ratio * speed) * slope);
          next(i, j, k, c) = state(i, j, k, c) - ratio * flux;
        }
      }
    }
  }
}

}  // namespace plume
