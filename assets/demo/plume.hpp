#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "mesh.hpp"
#include "options.hpp"

namespace plume {

// Values at the cells of a block, with a layer of ghost cells around them.
template <typename Value, int Components>
class Field {
 public:
  explicit Field(const Block& block) : nx_(block.nx + 2), ny_(block.ny + 2) {
    values_.resize(Components * block.cells_with_ghosts());
  }

  Value& operator()(int i, int j, int k, int component = 0) {
    return values_[((k * ny_ + j) * nx_ + i) * Components + component];
  }

  void pack(const Face& face, std::vector<Value>& buffer) const {
    for (std::size_t n = 0; n < face.cells.size(); ++n) {
      std::copy_n(&values_[face.cells[n] * Components], Components, &buffer[n * Components]);
    }
  }

  Value* data() { return values_.data(); }
  int size() const { return static_cast<int>(values_.size()); }

 private:
  int nx_, ny_;
  std::vector<Value> values_;
};

// Velocity, temperature and the mass fraction of fuel.
using State = Field<double, 5>;
enum Component { U, V, W, TEMPERATURE, FUEL };

void advect(const Block& block, State& state, State& next, double dt);
void react(const Block& block, State& state, double dt);

class Solver {
 public:
  explicit Solver(const Block& block);
  void step(double courant);
  void checkpoint(const std::string& path);

 private:
  double stable_step(double courant);
  void exchange_halos();

  Block block_;
  State state_, next_;
  Field<double, 1> pressure_;
  std::array<std::vector<double>, 4> outgoing_;
};

}  // namespace plume
