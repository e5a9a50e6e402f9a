// plume: a reacting flow at low Mach number, on a block of cells per MPI rank.
// The program is made up. rankscope simulates its runs and never compiles it.

#include <mpi.h>

#include "plume.hpp"

using namespace plume;

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);

  const Options options = Options::parse(argc, argv);
  const Block block = bisect(options.domain, MPI_COMM_WORLD);
  Solver solver(block);

  for (int step = 1; step <= options.steps; ++step) {
    solver.step(options.courant);
    if (step % options.checkpoint_interval == 0) {
      solver.checkpoint(options.output);
    }
  }

  MPI_Finalize();
  return 0;
}
