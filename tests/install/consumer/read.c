/* Prints the size of the matrix in a file. */
#include <cgsolve_io.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    cgsolve_io_start();
    cgsolve_file_matrix *file;
    if (argc != 2 || cgsolve_read_matrix(argv[1], &file, NULL) != CGSOLVE_OK)
        return 1;
    printf("n = %lld\n", (long long)file->matrix->n);
    cgsolve_file_matrix_free(file);
    return 0;
}
