/* Writing a picture. */
#include "picture.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef PICTURES_AS_PNG
#include <png.h>
#define EXTENSION "png"

static bool encode(FILE *file, const pixel *pixels, unsigned width, unsigned height) {
    png_image image = {.version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGB};
    return png_image_write_to_stdio(&image, file, 0, pixels, 0, NULL);
}
#else
#define EXTENSION "ppm"

static bool encode(FILE *file, const pixel *pixels, unsigned width, unsigned height) {
    return fprintf(file, "P6\n%u %u\n255\n", width, height) > 0 &&
           fwrite(pixels, sizeof *pixels * width, height, file) == height;
}
#endif

void picture_write(const char *name, const pixel *pixels, int width, int height) {
    size_t bytes = (size_t)width * (size_t)height * sizeof *pixels;
    pixel *host = ambi_alloc_pinned(NULL, bytes);
    AMBI_CHECK(ambi_download(NULL, host, pixels, bytes));

    char path[256];
    snprintf(path, sizeof path, "%s." EXTENSION, name);
    FILE *file = fopen(path, "wb");
    bool written = file && encode(file, host, (unsigned)width, (unsigned)height);
    if (!file || fclose(file) != 0 || !written) {
        fprintf(stderr, "cannot write %s: %s\n", path, strerror(errno));
        exit(EXIT_FAILURE);
    }
    printf("wrote %s, %d x %d\n", path, width, height);
    ambi_free(NULL, host);
}
