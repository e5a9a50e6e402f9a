#include "mesh.hpp"

namespace plume {

// Halves the box along its longer side until each rank has a block of its own.
// Blocks get equal numbers of cells, whatever happens in them.
Block bisect(const Box& box, MPI_Comm comm) {
  const auto [rank, size] = rank_and_size(comm);
  if (size == 1) {
    return Block(box);
  }
  const bool is_lower = rank < size / 2;
  const Box half = box.split(box.longer_side(), is_lower);

  MPI_Comm half_comm;
  MPI_Comm_split(comm, is_lower, rank, &half_comm);
  return bisect(half, half_comm);
}

}  // namespace plume
