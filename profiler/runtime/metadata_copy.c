#include "profiler/runtime/metadata_copy.h"

#include <stdlib.h>
#include <string.h>

static size_t text_size(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

static size_t texts_size(const char *name, const struct image_info *image)
{
    return text_size(name) + text_size(image->name) + text_size(image->path) +
           text_size(image->mvid);
}

static char *move_text(const char *text, char **room)
{
    char *copy = text ? *room : NULL;
    if (text)
        *room = stpcpy(copy, text) + 1;
    return copy;
}

static void move_texts(char **name, struct image_info *image, char *room)
{
    *name = move_text(*name, &room);
    image->name = move_text(image->name, &room);
    image->path = move_text(image->path, &room);
    image->mvid = move_text(image->mvid, &room);
}

struct method_info *method_info_copy(const struct method_info *info)
{
    struct method_info *copy =
        malloc(sizeof *copy + texts_size(info->name, &info->image) + text_size(info->file));
    if (copy) {
        char *room = (char *)(copy + 1);
        *copy = *info;
        copy->file = move_text(info->file, &room);
        move_texts(&copy->name, &copy->image, room);
    }
    return copy;
}

struct class_info *class_info_copy(const struct class_info *info)
{
    struct class_info *copy = malloc(sizeof *copy + texts_size(info->name, &info->image));
    if (copy) {
        *copy = *info;
        move_texts(&copy->name, &copy->image, (char *)(copy + 1));
    }
    return copy;
}

static bool repeats_file(const struct code_line *lines, size_t index)
{
    return index > 0 && strcmp(lines[index].file, lines[index - 1].file) == 0;
}

struct code_line *code_lines_copy(const struct code_line *lines, size_t count)
{
    size_t size = count * sizeof *lines;
    for (size_t i = 0; i < count; i++)
        size += repeats_file(lines, i) ? 0 : text_size(lines[i].file);
    struct code_line *copy = count > 0 ? malloc(size) : NULL;
    if (!copy)
        return NULL;
    char *room = (char *)(copy + count);
    for (size_t i = 0; i < count; i++) {
        copy[i] = lines[i];
        copy[i].file = repeats_file(lines, i) ? copy[i - 1].file : move_text(lines[i].file, &room);
    }
    return copy;
}

static void describe_method(const void *key, struct method_info *info)
{
    *info = *(const struct method_info *)key;
}

static void describe_class(const void *key, struct class_info *info)
{
    *info = *(const struct class_info *)key;
}

static void release_name(void *name)
{
    (void)name;
}

static uint64_t object_size(const void *object)
{
    return *(const uint64_t *)object;
}

const struct runtime metadata_copy_runtime = {
    .describe_method = describe_method,
    .describe_class = describe_class,
    .release_name = release_name,
    .object_size = object_size,
};
