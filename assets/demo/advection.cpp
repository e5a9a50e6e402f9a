#include "plume.hpp"

namespace plume {

// Keeps the flame front free of new extrema.
inline double minmod(double below, double above) {
  return below * above <= 0.0 ? 0.0 : std::copysign(std::min(std::abs(below), std::abs(above)), below);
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
          const double slope = minmod(below, above);
          const double flux = speed * (below + 0.5 * (1.0 - ratio * speed) * slope);
          next(i, j, k, c) = state(i, j, k, c) - ratio * flux;
        }
      }
    }
  }
}

}  // namespace plume
