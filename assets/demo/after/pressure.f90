! Makes the velocity free of divergence, by conjugate gradients on the pressure equation.
module pressure
  use, intrinsic :: iso_c_binding, only: dp => c_double
  use blocks
  use mpi
  implicit none

  integer, parameter :: most_iterations = 200
  real(dp), parameter :: tolerance = 1.0e-8_dp

contains

  subroutine project_velocity(block, state, p, dt) bind(c)
    type(block_t), intent(in) :: block
    real(dp), intent(inout) :: state(5, 0:block%nx+1, 0:block%ny+1, 0:block%nz+1)
    real(dp), intent(inout) :: p(0:block%nx+1, 0:block%ny+1, 0:block%nz+1)
    real(dp), value :: dt
    real(dp), allocatable :: r(:, :, :)
    integer :: k

    allocate (r, mold=p)
    !$omp parallel do
    do k = 1, block%nz
      r(:, :, k) = (state(3, :, :, k+1) - state(3, :, :, k-1)) / (2 * block%spacing * dt)
    end do

    call conjugate_gradient(block, r, p)

    !$omp parallel do
    do k = 1, block%nz
      state(3, :, :, k) = state(3, :, :, k) - dt * (p(:, :, k+1) - p(:, :, k-1)) / (2 * block%spacing)
    end do
  end subroutine project_velocity

  subroutine conjugate_gradient(block, r, p)
    type(block_t), intent(in) :: block
    real(dp), intent(inout) :: r(0:, 0:, 0:), p(0:, 0:, 0:)
    real(dp), allocatable, dimension(:, :, :) :: d, q, z
    real(dp) :: alpha, rho, rho_before
    integer :: iteration, k

    allocate (d, q, z, source=0 * r)
    rho_before = 1

    do iteration = 1, most_iterations
      call precondition(block, r, z)
      rho = global_dot(block, r, z)
      if (sqrt(rho) < tolerance) exit

      !$omp parallel do
      do k = 1, block%nz
        d(:, :, k) = z(:, :, k) + rho / rho_before * d(:, :, k)
      end do

      call update_ghosts(block, d)
      call apply_laplacian(block, d, q)
      alpha = rho / global_dot(block, d, q)

      !$omp parallel do
      do k = 1, block%nz
        p(:, :, k) = p(:, :, k) + alpha * d(:, :, k)
        r(:, :, k) = r(:, :, k) - alpha * q(:, :, k)
      end do
      rho_before = rho
    end do
  end subroutine conjugate_gradient

  ! Damps the short waves with a few sweeps, which saves many iterations.
  subroutine precondition(block, r, z)
    type(block_t), intent(in) :: block
    real(dp), intent(in) :: r(0:, 0:, 0:)
    real(dp), intent(inout) :: z(0:, 0:, 0:)
    integer :: j, k

    !$omp parallel do private(j)
    do k = 1, block%nz
      do j = 1, block%ny
        z(:, j, k) = (r(:, j, k) + (r(:, j-1, k) + r(:, j+1, k) + r(:, j, k-1) + r(:, j, k+1)) / 6) / 6
      end do
    end do
  end subroutine precondition

  subroutine apply_laplacian(block, d, q)
    type(block_t), intent(in) :: block
    real(dp), intent(in) :: d(0:, 0:, 0:)
    real(dp), intent(inout) :: q(0:, 0:, 0:)
    real(dp) :: neighbours
    integer :: i, j, k

    ! The first index varies fastest, so that the innermost loop walks through memory.
    !$omp parallel do private(neighbours)
    do k = 1, block%nz
      do j = 1, block%ny
        do i = 1, block%nx
          neighbours = d(i-1, j, k) + d(i+1, j, k) + d(i, j-1, k) + d(i, j+1, k) + d(i, j, k-1) + d(i, j, k+1)
          q(i, j, k) = (6 * d(i, j, k) - neighbours) / block%spacing**2
        end do
      end do
    end do
  end subroutine apply_laplacian

  real(dp) function global_dot(block, a, b)
    type(block_t), intent(in) :: block
    real(dp), intent(in) :: a(0:, 0:, 0:), b(0:, 0:, 0:)
    real(dp) :: own
    integer :: k, error

    own = 0
    !$omp parallel do reduction(+:own)
    do k = 1, block%nz
      own = own + sum(a(1:block%nx, 1:block%ny, k) * b(1:block%nx, 1:block%ny, k))
    end do
    call MPI_Allreduce(own, global_dot, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  end function global_dot

  subroutine update_ghosts(block, d)
    type(block_t), intent(in) :: block
    real(dp), intent(inout) :: d(0:, 0:, 0:)
    integer :: side, error

    do side = 1, 4
      call MPI_Sendrecv(d, 1, block%face_type(side), block%neighbour(side), 0, &
                        d, 1, block%ghost_type(side), block%opposite(side), 0, &
                        MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    end do
  end subroutine update_ghosts

end module pressure
