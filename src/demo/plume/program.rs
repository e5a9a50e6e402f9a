//! What the made-up solver in `assets/demo` would do, line by line. There are three things to find:
//!
//! - **An imbalance**, in both runs: the flame lies in a few blocks, whose chemistry all others wait for.
//! - **An improvement:** `apply_laplacian` has its loops in the right order, and a preconditioner saves iterations.
//! - **A regression:** `advect` has a new limiter that calls `pow`.

use super::code::Routine;
use super::machine::{COLUMNS, Machine, PROCESSES, Peers, THREADS};
use super::sources::Version;
use crate::demo::recording::Recording;
use crate::model::Kind;

const STEPS: usize = 8;
const CHECKPOINT_INTERVAL: usize = 4;
const CELL_LOOPS: &[&str] = &["for (int k", "for (int j", "for (int i"];
const LIBC: &str = "/usr/lib64/libc.so.6";
const LIBM: &str = "/usr/lib64/libm.so.6";

const fn mpi(name: &'static str) -> Routine {
    Routine::library(name, "/usr/lib64/libmpi.so.40")
}

pub fn simulate(version: Version) -> Recording {
    let mut machine = Machine::new(version);
    machine.call(
        "",
        Routine::library("<program root>", LIBC).of_kind(Kind::Entry),
        |machine| {
            machine.call("", Routine::own("main", "main.cpp", "int main("), main);
        },
    );
    let remark = format!(
        "Simulated, not measured: a made-up solver on {PROCESSES} ranks of {THREADS} threads"
    );
    machine.finish(
        format!("plume, {} (simulated)", version.name()),
        vec![("Origin".into(), remark)],
    )
}

fn main(machine: &mut Machine) {
    machine.communicate(
        "MPI_Init_thread(",
        mpi("MPI_Init_thread"),
        Peers::All,
        140.0,
    );
    bisect(machine, "= bisect(", PROCESSES);
    machine.call(
        "Solver solver(",
        Routine::own(
            "plume::Solver::Solver(plume::Block const&)",
            "solver.cpp",
            "::Solver(",
        ),
        set_up,
    );
    machine.loops(&["for (int step"], |machine| {
        for number in 1..=STEPS {
            let routine = Routine::own("plume::Solver::step(double)", "solver.cpp", "::step(");
            machine.call("solver.step(", routine, |machine| step(machine, number));
            if number % CHECKPOINT_INTERVAL == 0 {
                checkpoint(machine);
            }
        }
    });
    machine.communicate("MPI_Finalize(", mpi("MPI_Finalize"), Peers::All, 25.0);
}

fn bisect(machine: &mut Machine, code: &'static str, processes: usize) {
    let routine = Routine::own(
        "plume::bisect(plume::Box const&, ompi_communicator_t*)",
        "mesh.cpp",
        "Block bisect(",
    );
    machine.call(code, routine, |machine| {
        if processes == 1 {
            return machine.work("return Block(box)", 30.0, 0.05);
        }
        machine.work("box.split(", 0.6 * processes as f64, 0.1);
        machine.communicate("MPI_Comm_split(", mpi("MPI_Comm_split"), Peers::All, 3.0);
        bisect(machine, "return bisect(", processes / 2);
    });
}

fn set_up(machine: &mut Machine) {
    let field = Routine::own(
        "plume::Field<double, 5>::Field(plume::Block const&)",
        "plume.hpp",
        "explicit Field(",
    );
    machine.call("state_(block)", field, |machine| {
        library(machine, "values_.resize(", "memset", LIBC, 45.0, 0.0)
    });
    machine.parallel("#pragma omp", CELL_LOOPS, |machine| {
        machine.work("distance_to_burner(", 14.0, 1.6);
        library(machine, "std::exp(", "exp", LIBM, 22.0, 0.9);
        machine.work("FUEL) =", 5.0, 0.2);
    });
}

fn step(machine: &mut Machine, number: usize) {
    let stable_step = Routine::own(
        "plume::Solver::stable_step(double)",
        "solver.cpp",
        "::stable_step(",
    );
    machine.call("= stable_step(", stable_step, |machine| {
        machine.parallel("#pragma omp", CELL_LOOPS, |machine| {
            machine.work("std::max(fastest", 9.0, 0.6)
        });
        machine.communicate("MPI_Allreduce(", mpi("MPI_Allreduce"), Peers::All, 0.3);
    });
    let name = "plume::advect(plume::Block const&, plume::Field<double, 5>&, plume::Field<double, 5>&, double)";
    machine.call(
        "advect(",
        Routine::own(name, "advection.cpp", "void advect("),
        advect,
    );
    let name = "plume::react(plume::Block const&, plume::Field<double, 5>&, double)";
    machine.call(
        "react(",
        Routine::own(name, "chemistry.cpp", "void react("),
        |machine| react(machine, number),
    );
    let exchange = Routine::own(
        "plume::Solver::exchange_halos()",
        "solver.cpp",
        "::exchange_halos(",
    );
    machine.call("exchange_halos(", exchange, exchange_halos);
    let project = Routine::own(
        "project_velocity",
        "pressure.f90",
        "subroutine project_velocity(",
    );
    machine.call("project_velocity(", project, project_velocity);
}

fn advect(machine: &mut Machine) {
    machine.parallel("#pragma omp", CELL_LOOPS, |machine| {
        machine.work("speed = state(", 6.0, 0.0);
        machine.loops(&["for (int c"], |machine| {
            machine.work("below = state(", 27.0, 1.3);
            machine.work("above = state(", 24.0, 1.4);
            limit_slope(machine);
            machine.work("flux = speed", 19.0, 7.5);
            machine.work("next(i, j, k, c) =", 22.0, 3.1);
        });
    });
}

fn limit_slope(machine: &mut Machine) {
    if machine.version == Version::Before {
        let minmod = Routine::own(
            "plume::minmod(double, double)",
            "advection.cpp",
            "double minmod(",
        );
        return machine.call("slope =", minmod.of_kind(Kind::Inlined), |machine| {
            machine.work("return", 17.0, 4.2)
        });
    }
    let limiter = Routine::own(
        "plume::smooth_limiter(double, double)",
        "advection.cpp",
        "double smooth_limiter(",
    );
    machine.call("slope =", limiter, |machine| {
        library(machine, "weight_below =", "pow", LIBM, 54.0, 0.8);
        library(machine, "weight_above =", "pow", LIBM, 52.0, 0.8);
        machine.work("return", 21.0, 1.1);
    });
}

fn react(machine: &mut Machine, step: usize) {
    // The flame grows with time, and is hottest near the burner, in the planes of the first threads.
    let substeps = |process: usize, thread: usize| {
        let across = (process % COLUMNS) as f64 - 4.4;
        let along = (process / COLUMNS) as f64 - 1.3;
        let flame = (-(across * across + along * along) / 0.8).exp();
        1.0 + flame * (5.0 + 0.4 * step as f64) * (1.0 - 0.04 * thread as f64)
    };
    let burn = Routine::own(
        "plume::burn_cell(double&, double&, double)",
        "chemistry.cpp",
        "void burn_cell(",
    );
    let rate = Routine::own(
        "plume::reaction_rate(double, double)",
        "chemistry.cpp",
        "double reaction_rate(",
    );
    let burn_cell = |machine: &mut Machine| {
        machine.call(
            "rate = reaction_rate(",
            rate.of_kind(Kind::Inlined),
            |machine| {
                machine.work("arrhenius =", 7.0, 0.3);
                library(machine, "std::exp(", "exp", LIBM, 13.0, 0.9);
                machine.work("return", 4.0, 1.9);
            },
        );
        machine.work("substep =", 15.0, 0.3);
        machine.work("fuel -=", 3.5, 1.4);
        machine.work("temperature +=", 4.5, 1.7);
    };
    machine.parallel("#pragma omp", CELL_LOOPS, |machine| {
        machine.work("burn_cell(", 5.0, 0.0);
        machine.call("burn_cell(", burn, |machine| {
            machine.with_load(&substeps, |machine| machine.loops(&["while ("], burn_cell));
        });
    });
}

fn exchange_halos(machine: &mut Machine) {
    let name = "plume::Field<double, 5>::pack(plume::Face const&, std::vector<double, std::allocator<double> >&) const";
    let faces = |process: usize, _| {
        let is_at_edge =
            |position: usize, count: usize| f64::from(position == 0 || position == count - 1);
        1.0 - (is_at_edge(process % COLUMNS, COLUMNS)
            + is_at_edge(process / COLUMNS, PROCESSES / COLUMNS))
            / 4.0
    };
    machine.with_load(&faces, |machine| {
        machine.loops(&["for (const Face&"], |machine| {
            machine.call(
                "state_.pack(",
                Routine::own(name, "plume.hpp", "void pack("),
                |machine| {
                    machine.loops(&["for ("], |machine| {
                        machine.work("std::copy_n(", 11.0, 0.0)
                    });
                },
            );
            machine.call("MPI_Irecv(", mpi("MPI_Irecv"), |machine| {
                machine.work("", 0.4, 0.0)
            });
            machine.call("MPI_Isend(", mpi("MPI_Isend"), |machine| {
                machine.work("", 1.8, 0.0)
            });
        });
    });
    machine.communicate("MPI_Waitall(", mpi("MPI_Waitall"), Peers::Neighbours, 4.0);
}

fn project_velocity(machine: &mut Machine) {
    machine.parallel("!$omp", &["do k"], |machine| {
        machine.work("r(:, :, k) =", 8.0, 1.1)
    });
    let solve = Routine::own(
        "__pressure_MOD_conjugate_gradient",
        "pressure.f90",
        "subroutine conjugate_gradient(",
    );
    machine.call("call conjugate_gradient(", solve, |machine| {
        library(
            machine,
            "allocate (",
            "memset",
            LIBC,
            machine.version.either(3.0, 4.5),
            0.0,
        );
        for _ in 0..machine.version.either(15, 11) {
            machine.loops(&["do iteration"], iterate);
        }
    });
    machine.parallel("call conj…!$omp", &["call conj…do k"], |machine| {
        machine.work("state(3, :, :, k) =", 9.0, 1.3)
    });
}

fn iterate(machine: &mut Machine) {
    if machine.version == Version::After {
        let routine = Routine::own(
            "__pressure_MOD_precondition",
            "pressure.f90",
            "subroutine precondition(",
        );
        machine.call("call precondition(", routine, |machine| {
            machine.parallel("!$omp", &["do k", "do j"], |machine| {
                machine.work("z(:, j, k) =", 6.0, 3.4)
            });
        });
    }
    global_dot(machine, "rho = global_dot(");
    machine.parallel("!$omp", &["do k"], |machine| {
        machine.work("d(:, :, k) =", 2.2, 2.2)
    });
    let update = Routine::own(
        "__pressure_MOD_update_ghosts",
        "pressure.f90",
        "subroutine update_ghosts(",
    );
    machine.call("call update_ghosts(", update, |machine| {
        machine.loops(&["do side"], |machine| {
            machine.communicate("MPI_Sendrecv(", mpi("MPI_Sendrecv"), Peers::Neighbours, 0.9);
        });
    });
    let laplacian = Routine::own(
        "__pressure_MOD_apply_laplacian",
        "pressure.f90",
        "subroutine apply_laplacian(",
    );
    machine.call("call apply_laplacian(", laplacian, |machine| {
        // The same operations take much longer while the innermost loop strides through memory.
        let (loops, slowdown) = machine.version.either(
            (["do i", "do j", "do k"], 2.6),
            (["do k", "do j", "do i"], 1.0),
        );
        machine.parallel("!$omp", &loops, |machine| {
            machine.work("neighbours = d(", 8.0 * slowdown, 2.4 / slowdown);
            machine.work("q(i, j, k) =", 2.5 * slowdown, 4.6 / slowdown);
        });
    });
    global_dot(machine, "alpha = rho / global_dot(");
    machine.parallel("alpha =…!$omp", &["alpha =…do k"], |machine| {
        machine.work("p(:, :, k) =", 2.1, 2.2);
        machine.work("r(:, :, k) =", 2.0, 2.3);
    });
}

fn global_dot(machine: &mut Machine, code: &'static str) {
    machine.call(
        code,
        Routine::own(
            "__pressure_MOD_global_dot",
            "pressure.f90",
            "function global_dot(",
        ),
        |machine| {
            machine.parallel("!$omp", &["do k"], |machine| {
                machine.work("own = own +", 1.5, 3.2)
            });
            machine.communicate("MPI_Allreduce(", mpi("MPI_Allreduce"), Peers::All, 0.25);
        },
    );
}

fn checkpoint(machine: &mut Machine) {
    let name = "plume::Solver::checkpoint(std::__cxx11::basic_string<char, std::char_traits<char>, \
                std::allocator<char> > const&)";
    machine.call(
        "solver.checkpoint(",
        Routine::own(name, "solver.cpp", "::checkpoint("),
        |machine| {
            machine.communicate("MPI_File_open(", mpi("MPI_File_open"), Peers::All, 12.0);
            machine.communicate(
                "MPI_File_write_at_all(",
                mpi("MPI_File_write_at_all"),
                Peers::All,
                130.0,
            );
            machine.communicate("MPI_File_close(", mpi("MPI_File_close"), Peers::All, 6.0);
        },
    );
}

fn library(
    machine: &mut Machine,
    code: &'static str,
    name: &'static str,
    module: &'static str,
    milliseconds: f64,
    flops_per_cycle: f64,
) {
    machine.call(code, Routine::library(name, module), |machine| {
        machine.work("", milliseconds, flops_per_cycle)
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{ContextId, base_name};

    /// The inclusive time of the first function whose name holds `name`, summed over `threads`.
    fn time(run: &Recording, name: &str, threads: std::ops::Range<usize>) -> Option<f64> {
        let context = run
            .tree
            .ids()
            .find(|&context| run.tree.function(context).name.contains(name))?;
        Some(run.values(0, threads)[0][context.index()])
    }

    #[test]
    fn there_is_an_imbalance_a_regression_and_an_improvement() {
        let [before, after] = [Version::Before, Version::After].map(simulate);
        let total = |run, name| time(run, name, 0..PROCESSES * THREADS);
        assert!(
            time(&before, "burn_cell", 12 * THREADS..13 * THREADS)
                > time(&before, "burn_cell", 0..4 * THREADS)
        );
        assert!(total(&after, "advect").unwrap() > 1.5 * total(&before, "advect").unwrap());
        assert!(
            total(&after, "apply_laplacian").unwrap()
                < 0.5 * total(&before, "apply_laplacian").unwrap()
        );
        assert!(total(&before, "pow").is_none() && total(&after, "minmod").is_none());
    }

    #[test]
    fn every_loop_and_call_is_on_its_line_of_the_source() {
        for version in [Version::Before, Version::After] {
            let tree = simulate(version).tree;
            let text = |file, line: u32| {
                let (_, text) = version
                    .files()
                    .into_iter()
                    .find(|it| it.0 == base_name(tree.symbols().file(file)))?;
                text.lines().nth(line as usize - 1).map(str::trim)
            };
            let is_on_its_line = |context: ContextId| {
                let site = tree.site(context);
                let name = tree.name(context);
                let name = name
                    .split('(')
                    .next()
                    .unwrap()
                    .rsplit("::")
                    .next()
                    .unwrap()
                    .rsplit("_MOD_")
                    .next()
                    .unwrap();
                let is_implied = ["<omp barrier wait>", "memset", "Field"].contains(&name);
                match (site.kind, text(site.call_file, site.call_line)) {
                    (Kind::Loop, _) => ["for (", "while (", "do "]
                        .iter()
                        .any(|it| text(site.file, site.line).unwrap().starts_with(it)),
                    (_, Some(call)) => is_implied || call.contains(name),
                    _ => true,
                }
            };
            assert_eq!(
                tree.ids()
                    .find(|&context| !is_on_its_line(context))
                    .map(|it| tree.name(it)),
                None
            );
        }
    }
}
