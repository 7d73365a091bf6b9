/* The functions in docs/porting.md, which the build takes from that page. */
#ifndef PORTING_H
#define PORTING_H

void saxpy_omp(int n, float a, const float *x, float *y);
void saxpy_ambi(int n, float a, const float *x, float *y);
void saxpy_often(int n, int steps, float a, const float *x, float *y);

void smooth_omp(int rows, int columns, double in[rows][columns], double out[rows][columns]);
void smooth_ambi(int rows, int columns, const double *in, double *out);

void measure_omp(int n, const double *x, double *sum, double *peak);
void measure_ambi(int n, const double *x, double *sum, double *peak);

void histogram_omp(int n, const int *keys, int *counts);
void histogram_ambi(int n, const int *keys, int *counts);

void collatz_omp(int n, int budget, int *left);
void collatz_ambi(int n, int budget, int *left);

void fall_omp(int n, void *particles);
void fall_ambi(int n, void *particles);

#endif
