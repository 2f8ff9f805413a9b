/* The KSP type: its registration, its options and its report. */
#include "plugin.h"

#if PETSC_VERSION_LT(3, 23, 0)
typedef PetscOptionItems *option_items;
#else
typedef PetscOptionItems option_items;
#endif

enum { MOST_NAMES = 16 };

/* Lists the words for an enumeration, and returns their count. */
static PetscInt list_names(const char *(*name_of)(int), const char *names[MOST_NAMES])
{
    int count = 0;
    while (count < MOST_NAMES - 1 && (names[count] = name_of(count)))
        count++;
    return count;
}

static PetscErrorCode read_preconditioner(KSP ksp, option_items PetscOptionsObject,
                                          PetscInt *chosen)
{
    const char *names[MOST_NAMES];
    const PetscInt petscs = list_names(cgsolve_preconditioner_name, names);
    names[petscs] = "petsc";
    PetscBool names_pc = PETSC_FALSE;
    PetscFunctionBegin;
    PetscCall(PetscOptionsHasName(((PetscObject)ksp)->options, ((PetscObject)ksp)->prefix,
                                  "-pc_type", &names_pc));
    PetscInt place = names_pc || *chosen == CGSOLVE_CALLBACK ? petscs : *chosen;
    PetscCall(PetscOptionsEList("-ksp_cgsolve_preconditioner", "One of cgsolve's, or the KSP's PC",
                                NULL, names, petscs + 1, names[place], &place, NULL));
    *chosen = place == petscs ? CGSOLVE_CALLBACK : place;
    PetscFunctionReturn(PETSC_SUCCESS);
}

static bool are_equal(const struct choices *a, const struct choices *b)
{
    return strcmp(a->device, b->device) == 0 && a->threads == b->threads &&
           a->preconditioner == b->preconditioner && a->precision == b->precision;
}

static PetscErrorCode set_from_options(KSP ksp, option_items PetscOptionsObject)
{
    struct plugin *plugin = ksp->data;
    struct choices *now = &plugin->choices;
    const struct choices before = *now;
    const char *precisions[MOST_NAMES];
    const PetscInt count = list_names(cgsolve_precision_name, precisions);
    PetscFunctionBegin;
    PetscOptionsHeadBegin(PetscOptionsObject, "KSP cgsolve options");
    PetscCall(PetscOptionsString("-ksp_cgsolve_device", "auto, cpu, cuda or cuda:N", NULL,
                                 before.device, now->device, sizeof now->device, NULL));
    PetscCall(PetscOptionsInt("-ksp_cgsolve_threads",
                              "CPU threads of each rank; 0 shares the cores", NULL, before.threads,
                              &now->threads, NULL));
    PetscCall(read_preconditioner(ksp, PetscOptionsObject, &now->preconditioner));
    PetscCall(PetscOptionsEList("-ksp_cgsolve_precision", "That of the iteration", NULL, precisions,
                                count, precisions[before.precision], &now->precision, NULL));
    PetscOptionsHeadEnd();
    if (!are_equal(&before, now))
        PetscCall(reset(ksp));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode view(KSP ksp, PetscViewer viewer)
{
    const struct plugin *plugin = ksp->data;
    const cgsolve_result *result = &plugin->result;
    cgsolve_device_info device = {.size = sizeof device};
    cgsolve_solver_info solver = {.size = sizeof solver};
    PetscBool is_text = PETSC_FALSE;
    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_text));
    if (!is_text || !plugin->solver)
        PetscFunctionReturn(PETSC_SUCCESS);

    cgsolve_device_describe(plugin->device, &device);
    cgsolve_solver_describe(plugin->solver, &solver);
    const char *detail = solver.preconditioner_detail;
    PetscCall(PetscViewerASCIIPrintf(viewer, "  cgsolve %s on %s (%s)\n", cgsolve_version(),
                                     device.name, device.hardware));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  storage: %s\n", solver.storage));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  preconditioner: %s%s%s\n",
                                     solver.preconditioner == CGSOLVE_CALLBACK
                                         ? "the PC below"
                                         : cgsolve_preconditioner_name(solver.preconditioner),
                                     *detail ? ", " : "", detail));
    if (result->explanation)
        PetscCall(PetscViewerASCIIPrintf(viewer, "  last solve: %s, in %s precision%s%s\n",
                                         cgsolve_reason_name(result->reason),
                                         cgsolve_precision_name(result->precision),
                                         *result->explanation ? ": " : "", result->explanation));
    for (uint32_t warning = 1; warning; warning <<= 1)
        if (warning & (solver.warnings | result->warnings))
            PetscCall(
                PetscViewerASCIIPrintf(viewer, "  warning: %s\n", cgsolve_warning_text(warning)));
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's default would show a monitor the guess, as if it were the iterate. */
static PetscErrorCode build_solution(KSP ksp, Vec room, Vec *solution)
{
    const struct plugin *plugin = ksp->data;
    PetscFunctionBegin;
    PetscCheck(
        !plugin->is_iterating, PetscObjectComm((PetscObject)ksp), PETSC_ERR_SUP,
        "cgsolve shows no iterate to a monitor. Use -ksp_monitor: its last norm is the true one");
    PetscCall(KSPBuildSolutionDefault(ksp, room, solution));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode destroy(KSP ksp)
{
    PetscFunctionBegin;
    PetscCall(reset(ksp));
    PetscCall(PetscFree(ksp->data));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode create(KSP ksp)
{
    struct plugin *plugin = NULL;
    PetscFunctionBegin;
    PetscCall(PetscNew(&plugin));
    plugin->choices = (struct choices){.device = "auto"};
    ksp->data = plugin;
    ksp->setupnewmatrix = PETSC_TRUE;
    ksp->ops->setfromoptions = set_from_options;
    ksp->ops->setup = set_up;
    ksp->ops->solve = solve;
    ksp->ops->view = view;
    ksp->ops->buildsolution = build_solution;
    ksp->ops->buildresidual = KSPBuildResidualDefault;
    ksp->ops->reset = reset;
    ksp->ops->destroy = destroy;
    PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_LEFT, 3));
    PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_LEFT, 1)); /* as within multigrid */
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc calls this as it loads the library, by a name that it makes from the file's. */
CGSOLVE_API PetscErrorCode PetscDLLibraryRegister_cgsolve_petsc(void)
{
    PetscFunctionBegin;
    PetscCall(KSPRegister("cgsolve", create));
    PetscFunctionReturn(PETSC_SUCCESS);
}
