! Solves a system held in LAPACK's band storage, as dpbsv would with uplo = 'U'.
!   gfortran band.f90 $(pkg-config --libs cgsolve)
module cgsolve
  use iso_c_binding
  implicit none

  integer(c_int32_t), parameter :: cgsolve_band = 2, cgsolve_upper = 1, cgsolve_converged = 0

  type, bind(c) :: cgsolve_matrix
    integer(c_int64_t) :: size = 0
    integer(c_int32_t) :: format = 0, triangle = 0
    integer(c_int64_t) :: n = 0
    type(c_ptr) :: values = c_null_ptr
    integer(c_int32_t) :: value_type = 0, index_base = 0, pointer_type = 0, index_type = 0
    integer(c_int64_t) :: entries = 0
    type(c_ptr) :: pointers = c_null_ptr, rows = c_null_ptr, columns = c_null_ptr
    integer(c_int64_t) :: diagonals = 0
    type(c_ptr) :: offsets = c_null_ptr
    integer(c_int64_t) :: width = 0, stride = 0, superdiagonals = 0
  end type

  type, bind(c) :: cgsolve_result
    integer(c_int64_t) :: size
    integer(c_int32_t) :: reason, warnings
    integer(c_int64_t) :: iterations
    real(c_double) :: residual_norm, relative_residual
    integer(c_int32_t) :: preconditioner, precision
    type(c_ptr) :: explanation
    real(c_double) :: solve_seconds, imbalance
  end type

  interface
    integer(c_int) function cgsolve_device_open(name, options, device, error) bind(c)
      import
      character(kind=c_char) :: name(*), error(*)
      type(c_ptr), value :: options
      type(c_ptr), intent(out) :: device
    end function

    integer(c_int) function cgsolve_solver_create(device, matrix, options, solver, error) bind(c)
      import
      type(c_ptr), value :: device, options
      type(cgsolve_matrix), intent(in) :: matrix
      type(c_ptr), intent(out) :: solver
      character(kind=c_char) :: error(*)
    end function

    integer(c_int) function cgsolve_solve(solver, b, x, options, result, error) bind(c)
      import
      type(c_ptr), value :: solver, options
      real(c_double), intent(in) :: b(*)
      real(c_double), intent(inout) :: x(*)
      type(cgsolve_result), intent(inout) :: result
      character(kind=c_char) :: error(*)
    end function

    subroutine cgsolve_solver_destroy(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end subroutine

    subroutine cgsolve_device_close(device) bind(c)
      import
      type(c_ptr), value :: device
    end subroutine
  end interface
end module

program band
  use cgsolve
  implicit none

  integer, parameter :: n = 4, kd = 1
  real(c_double), target :: ab(kd + 1, n)
  real(c_double) :: b(n) = [0, 0, 0, 5], x(n)
  type(cgsolve_matrix) :: a
  type(cgsolve_result) :: result
  type(c_ptr) :: device, solver
  character(len=1024, kind=c_char) :: error

  ab(1, :) = -1
  ab(2, :) = 2
  a = cgsolve_matrix(size=c_sizeof(a), format=cgsolve_band, triangle=cgsolve_upper, n=n, &
                     values=c_loc(ab), diagonals=kd + 1, superdiagonals=kd)
  result%size = c_sizeof(result)

  call check(cgsolve_device_open('auto'//c_null_char, c_null_ptr, device, error))
  call check(cgsolve_solver_create(device, a, c_null_ptr, solver, error))
  call check(cgsolve_solve(solver, b, x, c_null_ptr, result, error))
  call cgsolve_solver_destroy(solver)
  call cgsolve_device_close(device)

  if (result%reason /= cgsolve_converged) error stop 'not converged'
  print '(a, 4f7.4)', 'converged: x =', x

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= 0) error stop error(:index(error, c_null_char) - 1)
  end subroutine
end program
