#include "json.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

#include "common/text.h"

static json_t *text(const char *bytes)
{
    return json_string(as_unicode(bytes).chars);
}

static json_t *real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static void print(json_t *object)
{
    json_dumpf(object, stdout, 0);
    putchar('\n');
    json_decref(object);
}

static json_t *each_vector(const cgsolve_solution *solution)
{
    json_t *status = json_array(), *iterations = json_array(), *residual = json_array();
    json_t *imbalance = json_array();
    for (int64_t v = 0; v < solution->count; v++) {
        json_array_append_new(status, json_string(solution->each_status[v]));
        json_array_append_new(iterations, json_integer(solution->each_iterations[v]));
        json_array_append_new(residual, real(solution->each_relative_residual[v]));
        json_array_append_new(imbalance, real(solution->each_imbalance[v]));
    }
    return json_pack("{so so so so}", "status", status, "iterations", iterations,
                     "relative_residual", residual, "imbalance", imbalance);
}

static json_t *warnings(const struct run *run)
{
    json_t *list = json_array();
    for (int i = 0; i < run->warning_count; i++)
        json_array_append_new(list, text(run->warnings[i].message));
    return list;
}

void print_json_report(const struct run *run)
{
    const cgsolve_solution *solution = &run->solution;
    const struct {
        const char *name;
        json_t *value; /* NULL leaves the member out */
    } members[] = {
        {"status", json_string(solution->status)},
        {"iterations", json_integer(solution->iterations)},
        {"relative_residual", real(solution->relative_residual)},
        {"imbalance", real(solution->imbalance)},
        {"reference_error", run->reference ? real(run->reference_error) : NULL},
        {"condition_estimate", real(solution->condition_estimate)},
        {"energy_error_estimate", real(solution->energy_error_estimate)},
        {"each", solution->count > 1 ? each_vector(solution) : NULL},
        {"explanation", json_string(run->worst.explanation)},
        {"warnings", warnings(run)},
        {"matrix", text(solution->matrix)},
        {"layout", json_string(run->matrix.layout)},
        {"n", json_integer(solution->n)},
        {"nonzeros", json_integer(run->solver_info.nonzeros)},
        {"diagonals", json_integer(run->solver_info.diagonals)},
        {"half_bandwidth", json_integer(run->solver_info.half_bandwidth)},
        {"rhs", text(solution->rhs)},
        {"vectors", json_integer(solution->count)},
        {"rtol", real(solution->rtol)},
        {"atol", real(solution->atol)},
        {"project_rhs", json_boolean(solution->project_rhs)},
        {"device", json_string(solution->device)},
        {"hardware", json_string(run->device_info.hardware)},
        {"device_reason", json_string(run->device_info.why)},
        {"ranks", json_integer(run->device_info.ranks)},
        {"transport", run->device_info.ranks > 1 ? json_string(transport_of(run)) : NULL},
        {"device_bytes", json_integer(run->solver_info.device_bytes)},
        {"storage", json_string(run->solver_info.storage)},
        {"precision", json_string(solution->precision)},
        {"preconditioner", json_string(solution->preconditioner)},
        {"preconditioner_detail", json_string(run->solver_info.preconditioner_detail)},
        {"read_seconds", real(solution->read_seconds)},
        {"setup_seconds", real(solution->setup_seconds)},
        {"solve_seconds", real(solution->solve_seconds)},
        {"output", text(run->options.output)},
        {"export", run->options.export ? text(run->options.export) : NULL},
        {"plot", run->options.plot ? text(run->options.plot) : NULL},
        {"version", json_string(cgsolve_version())},
    };
    json_t *report = json_object();
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        if (members[i].value)
            json_object_set_new(report, members[i].name, members[i].value);
    print(report);
}

void print_json_error(const char *cause, const char *way_out, enum exit_code code)
{
    print(json_pack("{ss ss++ si}", "status", "error", "error", as_unicode(cause).chars,
                    way_out[0] ? "\n" : "", way_out, "exit_code", code));
}
