/* `test-petsc -dll_append libcgsolve_petsc.so -ksp_type cgsolve`, on any number of ranks. It is a
 * plain PETSc program, and links nothing of ours. */
#include <petscksp.h>

#include "mpi/expect.h"

enum { SIDE = 48, N = SIDE * SIDE };

#define CALL(call) EXPECT((call) == 0)

struct system {
    Mat a;
    Vec b, x;
    KSP ksp;
};

static void couple(Mat a, PetscInt i, PetscInt j)
{
    const PetscInt both[] = {i, j};
    CALL(MatSetValues(a, 2, both, 2, both, (PetscScalar[]){1, -1, -1, 1}, ADD_VALUES));
}

/* Diffusion on a closed square, which is singular if `shift` is 0. */
static Mat make_matrix(MPI_Comm comm, double shift)
{
    Mat a;
    PetscInt first, end;
    CALL(MatCreate(comm, &a));
    CALL(MatSetSizes(a, PETSC_DECIDE, PETSC_DECIDE, N, N));
    CALL(MatSetBlockSize(a, 2));
    CALL(MatSetType(a, MATAIJ));
    CALL(MatSetUp(a));
    CALL(MatGetOwnershipRange(a, &first, &end));
    for (PetscInt i = first; i < end; i++) {
        if (i % SIDE > 0)
            couple(a, i - 1, i);
        if (i >= SIDE)
            couple(a, i - SIDE, i);
    }
    CALL(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
    CALL(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
    CALL(MatShift(a, shift));
    return a;
}

/* It takes the matrix over. The options last until the next call. */
static struct system make_system(Mat a, const char *options)
{
    struct system s = {.a = a};
    PetscInt first, end;
    PetscScalar *b;
    CALL(MatCreateVecs(a, &s.x, &s.b));
    CALL(VecGetOwnershipRange(s.b, &first, &end));
    CALL(VecGetArray(s.b, &b));
    for (PetscInt i = first; i < end; i++)
        b[i - first] = 1.0 / (1 + i % 13);
    CALL(VecRestoreArray(s.b, &b));

    CALL(PetscOptionsClearValue(NULL, "-pc_type"));
    CALL(PetscOptionsClearValue(NULL, "-ksp_cgsolve_preconditioner"));
    CALL(PetscOptionsInsertString(NULL, options));
    CALL(KSPCreate(PetscObjectComm((PetscObject)a), &s.ksp));
    CALL(KSPSetOperators(s.ksp, a, a));
    CALL(KSPSetTolerances(s.ksp, 1e-9, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
    CALL(KSPSetFromOptions(s.ksp));
    return s;
}

static struct system definite_system(const char *options)
{
    return make_system(make_matrix(PETSC_COMM_WORLD, 1.0 / 64), options);
}

static void destroy(struct system *s)
{
    CALL(KSPDestroy(&s->ksp));
    CALL(MatDestroy(&s->a));
    CALL(VecDestroy(&s->b));
    CALL(VecDestroy(&s->x));
}

/* Returns the count of iterations. */
static PetscInt solve(const struct system *s, KSPConvergedReason wanted)
{
    KSPConvergedReason reason;
    PetscInt iterations;
    CALL(KSPSolve(s->ksp, s->b, s->x));
    CALL(KSPGetConvergedReason(s->ksp, &reason));
    CALL(KSPGetIterationNumber(s->ksp, &iterations));
    expect(reason == wanted, __FILE__, __LINE__, KSPConvergedReasons[reason]);
    return iterations;
}

/* PETSc's own |b - Ax| is small, and is the one that the KSP gives. */
static void expect_solved(const struct system *s)
{
    Vec r;
    PetscReal residual, claimed, rhs;
    CALL(VecDuplicate(s->b, &r));
    CALL(MatResidual(s->a, s->b, s->x, r));
    CALL(VecNorm(r, NORM_2, &residual));
    CALL(VecNorm(s->b, NORM_2, &rhs));
    CALL(KSPGetResidualNorm(s->ksp, &claimed));
    EXPECT(claimed <= 1e-9 * rhs && PetscAbsReal(claimed - residual) < 1e-12 * rhs);
    CALL(VecDestroy(&r));
}

static bool pc_is(const struct system *s, PCType wanted)
{
    PC pc;
    PCType type;
    CALL(KSPGetPC(s->ksp, &pc));
    CALL(PCGetType(pc, &type));
    return strcmp(type, wanted) == 0;
}

static void expect_bytes_of_one_process(const struct system *s)
{
    struct system alone = make_system(make_matrix(PETSC_COMM_SELF, 1.0 / 64), "");
    solve(&alone, KSP_CONVERGED_RTOL);
    PetscInt first, end;
    const PetscScalar *own, *whole;
    CALL(VecGetOwnershipRange(s->x, &first, &end));
    CALL(VecGetArrayRead(s->x, &own));
    CALL(VecGetArrayRead(alone.x, &whole));
    for (PetscInt i = first; i < end; i++)
        EXPECT(own[i - first] == whole[i]);
    CALL(VecRestoreArrayRead(alone.x, &whole));
    CALL(VecRestoreArrayRead(s->x, &own));
    destroy(&alone);
}

static void test_format(MatType format)
{
    Mat a = make_matrix(PETSC_COMM_WORLD, 1.0 / 64);
    CALL(MatSetOption(a, MAT_SYMMETRIC, PETSC_TRUE));
    CALL(MatConvert(a, format, MAT_INPLACE_MATRIX, &a));
    struct system s = make_system(a, "");
    solve(&s, KSP_CONVERGED_RTOL);
    expect_solved(&s);
    expect_bytes_of_one_process(&s);
    EXPECT(pc_is(&s, PCNONE));
    destroy(&s);
}

static PetscErrorCode count_calls(PETSC_UNUSED KSP ksp, PetscInt iteration,
                                  PETSC_UNUSED PetscReal norm, void *calls)
{
    EXPECT(iteration == (*(PetscInt *)calls)++);
    return 0;
}

static void test_history(void)
{
    struct system s = definite_system("-ksp_cgsolve_preconditioner jacobi");
    PetscInt calls = 0, length;
    const PetscReal *history;
    PetscReal last, rhs;
    CALL(KSPMonitorSet(s.ksp, count_calls, &calls, NULL));
    CALL(KSPSetResidualHistory(s.ksp, NULL, PETSC_DECIDE, PETSC_TRUE));
    const PetscInt iterations = solve(&s, KSP_CONVERGED_RTOL);
    CALL(KSPGetResidualHistory(s.ksp, &history, &length));
    CALL(KSPGetResidualNorm(s.ksp, &last));
    CALL(VecNorm(s.b, NORM_2, &rhs));
    EXPECT(iterations > 50 && calls == iterations + 1 && length == calls);
    EXPECT(PetscAbsReal(history[0] - rhs) < 1e-12 * rhs && history[iterations] == last);
    destroy(&s);
}

static void test_limits_and_guess(void)
{
    struct system s = definite_system("-ksp_cgsolve_preconditioner none");
    CALL(KSPSetTolerances(s.ksp, 1e-9, 0, PETSC_DEFAULT, 5));
    EXPECT(solve(&s, KSP_DIVERGED_ITS) == 5);
    CALL(KSPSetTolerances(s.ksp, 0, 1e-3, PETSC_DEFAULT, 1000));
    EXPECT(solve(&s, KSP_CONVERGED_ATOL) > 5);
    CALL(KSPSetInitialGuessNonzero(s.ksp, PETSC_TRUE));
    EXPECT(solve(&s, KSP_CONVERGED_ATOL) == 0);
    destroy(&s);
}

static void test_new_values(void)
{
    struct system s = definite_system("");
    solve(&s, KSP_CONVERGED_RTOL);
    for (int reuses = 0; reuses <= 1; reuses++) {
        CALL(KSPSetReusePreconditioner(s.ksp, reuses ? PETSC_TRUE : PETSC_FALSE));
        CALL(MatShift(s.a, 1.0 / 64));
        solve(&s, KSP_CONVERGED_RTOL);
        expect_solved(&s);
    }
    CALL(MatDestroy(&s.a));
    s.a = make_matrix(PETSC_COMM_WORLD, 1);
    CALL(KSPSetOperators(s.ksp, s.a, s.a));
    solve(&s, KSP_CONVERGED_RTOL);
    expect_solved(&s);
    destroy(&s);
}

static void test_petscs_preconditioner(void)
{
    struct system plain = definite_system("-ksp_cgsolve_preconditioner none");
    struct system s = definite_system("-pc_type sor");
    EXPECT(solve(&s, KSP_CONVERGED_RTOL) < solve(&plain, KSP_CONVERGED_RTOL) * 2 / 3);
    expect_solved(&s);
    EXPECT(pc_is(&s, PCSOR));
    destroy(&plain);
    destroy(&s);
}

/* b is not balanced. */
static void test_singular(MatType format)
{
    Mat entries = make_matrix(PETSC_COMM_WORLD, 0), a;
    MatNullSpace constants;
    PetscScalar sum;
    CALL(MatConvert(entries, format, MAT_INITIAL_MATRIX, &a));
    CALL(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
    CALL(MatSetNullSpace(a, constants));
    struct system s = make_system(a, "");
    solve(&s, KSP_CONVERGED_RTOL);
    CALL(MatNullSpaceRemove(constants, s.b));
    expect_solved(&s);
    CALL(VecSum(s.x, &sum));
    EXPECT(PetscAbsScalar(sum) < 1e-9);
    CALL(MatNullSpaceDestroy(&constants));
    CALL(MatDestroy(&entries));
    destroy(&s);
}

/* Two closed halves. b is balanced on the whole, but on each half only if `imbalance` is 0. */
static void test_undeclared_null_space(double imbalance, KSPConvergedReason wanted)
{
    Mat a = make_matrix(PETSC_COMM_WORLD, 0);
    MatNullSpace constants;
    PetscInt first, end;
    PetscScalar *b;
    CALL(MatGetOwnershipRange(a, &first, &end));
    for (PetscInt i = N / 2; first == 0 && i < N / 2 + SIDE; i++) {
        const PetscInt both[] = {i - SIDE, i};
        CALL(MatSetValues(a, 2, both, 2, both, (PetscScalar[]){-1, 1, 1, -1}, ADD_VALUES));
    }
    CALL(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
    CALL(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
    CALL(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
    CALL(MatSetNullSpace(a, constants));
    struct system s = make_system(a, "");
    CALL(VecGetArray(s.b, &b));
    for (PetscInt i = first; i < end; i++)
        b[i - first] = 3 + (i % 2 ? 1 : -1) + (i < N / 2 ? imbalance : -imbalance);
    CALL(VecRestoreArray(s.b, &b));
    solve(&s, wanted);
    PetscReal claimed;
    CALL(KSPGetResidualNorm(s.ksp, &claimed));
    EXPECT(PetscAbsReal(claimed - imbalance * SIDE) < 1e-7);
    CALL(MatNullSpaceDestroy(&constants));
    destroy(&s);
}

static void test_without_norms(void)
{
    struct system s = definite_system("-ksp_cgsolve_preconditioner none");
    CALL(KSPSetNormType(s.ksp, KSP_NORM_NONE));
    CALL(KSPSetTolerances(s.ksp, 1e-9, 0, PETSC_DEFAULT, 5));
    EXPECT(solve(&s, KSP_CONVERGED_ITS) == 5);
    destroy(&s);
}

static void test_empty_block(void)
{
    Mat a;
    CALL(MatCreateSeqAIJ(PETSC_COMM_SELF, 0, 0, 0, NULL, &a));
    CALL(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
    CALL(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
    struct system s = make_system(a, "");
    EXPECT(solve(&s, KSP_CONVERGED_ATOL) == 0);
    destroy(&s);
}

static void test_error(void)
{
    struct system s = definite_system("");
    CALL(MatSetValue(s.a, N - 1, N - 2, 1, ADD_VALUES));
    CALL(MatAssemblyBegin(s.a, MAT_FINAL_ASSEMBLY));
    CALL(MatAssemblyEnd(s.a, MAT_FINAL_ASSEMBLY));
    CALL(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
    EXPECT(KSPSetUp(s.ksp) == PETSC_ERR_ARG_WRONG);
    CALL(PetscPopErrorHandler());
    const char *message;
    CALL(PetscErrorMessage(PETSC_ERR_ARG_WRONG, NULL, (void *)&message)); /* const came later */
    expect(strstr(message, "symmetric"), __FILE__, __LINE__, message);
    destroy(&s);
}

int main(int argc, char **argv)
{
    CALL(PetscInitialize(&argc, &argv, NULL, NULL));
    test_format(MATAIJ);
    test_format(MATBAIJ);
    test_format(MATSBAIJ);
    test_history();
    test_limits_and_guess();
    test_new_values();
    test_petscs_preconditioner();
    test_singular(MATAIJ);
    test_singular(MATSHELL);
    test_undeclared_null_space(0, KSP_CONVERGED_RTOL);
    test_undeclared_null_space(1e-6, KSP_DIVERGED_INDEFINITE_MAT);
    test_without_norms();
    test_empty_block();
    test_error();
    return PetscFinalize();
}
