#include "plume.hpp"

extern "C" void project_velocity(const plume::Block* block, double* state, double* pressure, double dt);

namespace plume {

Solver::Solver(const Block& block) : block_(block), state_(block), next_(block), pressure_(block) {
#pragma omp parallel for
  for (int k = 1; k <= block_.nz; ++k) {
    for (int j = 1; j <= block_.ny; ++j) {
      for (int i = 1; i <= block_.nx; ++i) {
        const double distance = block_.distance_to_burner(i, j, k);
        state_(i, j, k, TEMPERATURE) = 300.0 + 1500.0 * std::exp(-distance * distance);
        state_(i, j, k, FUEL) = distance < 1.0 ? 1.0 : 0.0;
      }
    }
  }
}

void Solver::step(double courant) {
  const double dt = stable_step(courant);
  advect(block_, state_, next_, dt);
  std::swap(state_, next_);
  react(block_, state_, dt);
  exchange_halos();
  project_velocity(&block_, state_.data(), pressure_.data(), dt);
}

double Solver::stable_step(double courant) {
  double fastest = 0.0;
#pragma omp parallel for reduction(max : fastest)
  for (int k = 1; k <= block_.nz; ++k) {
    for (int j = 1; j <= block_.ny; ++j) {
      for (int i = 1; i <= block_.nx; ++i) {
        fastest = std::max(fastest, std::abs(state_(i, j, k, W)));
      }
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, &fastest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return courant * block_.spacing / fastest;
}

void Solver::exchange_halos() {
  std::vector<MPI_Request> requests;
  for (const Face& face : block_.faces) {
    auto& buffer = outgoing_[face.side];
    state_.pack(face, buffer);
    MPI_Irecv(state_.data(), 1, face.ghost_type, face.neighbour, 0, MPI_COMM_WORLD, &requests.emplace_back());
    MPI_Isend(buffer.data(), buffer.size(), MPI_DOUBLE, face.neighbour, 0, MPI_COMM_WORLD, &requests.emplace_back());
  }
  MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
}

void Solver::checkpoint(const std::string& path) {
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, path.c_str(), MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, block_.file_offset, state_.data(), state_.size(), MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

}  // namespace plume
