#include "plume.hpp"

namespace plume {

namespace {

constexpr double ACTIVATION_TEMPERATURE = 15000.0;
constexpr double HEAT_RELEASE = 1900.0;
constexpr double LARGEST_CHANGE = 1e-3;

}  // namespace

double reaction_rate(double temperature, double fuel) {
  const double arrhenius = std::exp(-ACTIVATION_TEMPERATURE / temperature);
  return 2.0e8 * fuel * fuel * arrhenius;
}

// A cold cell is done in one substep. A cell in the flame is stiff and needs hundreds.
void burn_cell(double& temperature, double& fuel, double dt) {
  while (dt > 0.0) {
    const double rate = reaction_rate(temperature, fuel);
    const double substep = std::min(dt, LARGEST_CHANGE / rate);
    fuel -= rate * substep;
    temperature += HEAT_RELEASE * rate * substep;
    dt -= substep;
  }
}

void react(const Block& block, State& state, double dt) {
#pragma omp parallel for schedule(static)
  for (int k = 1; k <= block.nz; ++k) {
    for (int j = 1; j <= block.ny; ++j) {
      for (int i = 1; i <= block.nx; ++i) {
        burn_cell(state(i, j, k, TEMPERATURE), state(i, j, k, FUEL), dt);
      }
    }
  }
}

}  // namespace plume
