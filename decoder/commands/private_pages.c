#include "decoder/commands/private_pages.h"

#include "decoder/model/error.h"
#include "decoder/model/order.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PAGE_LIMIT = 10,
    NAME_LIMIT = 60
};

/* Someone else may have made the folder, or a link in its place, if its parent is /tmp. */
static gboolean make_private_folder(const char *folder)
{
    struct stat status;
    if (g_mkdir_with_parents(folder, 0700) != 0 || lstat(folder, &status) != 0)
        return FALSE;
    errno = EACCES;
    return S_ISDIR(status.st_mode) && status.st_uid == geteuid() && chmod(folder, 0700) == 0 &&
           access(folder, W_OK) == 0;
}

/* A browser that is a snap, as on Ubuntu, can read neither /tmp nor the home's hidden folders. */
static char *usual_folder(void)
{
    static const char *const browsers[] = {"firefox", "chromium", "brave", "opera", "vivaldi"};
    for (gsize i = 0; i < G_N_ELEMENTS(browsers); i++) {
        g_autofree char *snap = g_build_filename(g_get_home_dir(), "snap", browsers[i], NULL);
        if (g_file_test(snap, G_FILE_TEST_IS_DIR))
            return g_canonicalize_filename("logprof-pages", g_get_home_dir());
    }
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "logprof", "pages", NULL);
    return g_canonicalize_filename(folder, NULL);
}

/* A service's user often has no home that it can write to. */
static char *choose_folder(GError **error)
{
    g_autofree char *usual = usual_folder();
    if (make_private_folder(usual))
        return g_steal_pointer(&usual);
    g_autofree char *temporary =
        g_strdup_printf("%s/logprof-pages-%u", g_get_tmp_dir(), (unsigned)geteuid());
    if (make_private_folder(temporary))
        return g_canonicalize_filename(temporary, NULL);
    (void)FAIL(error,
               "cannot make a private folder for the page at %s or %s: %s; set TMPDIR to a folder "
               "of your own",
               usual, temporary, g_strerror(errno));
    return NULL;
}

char *create_private_page(const char *log, GError **error)
{
    g_autofree char *folder = choose_folder(error);
    if (!folder)
        return NULL;
    g_autofree char *name = g_path_get_basename(log);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._", '_');
    /* GLib replaces the last XXXXXX. */
    g_autofree char *page = g_strdup_printf("%s/%.*s.XXXXXX.html", folder, NAME_LIMIT, name);
    int descriptor = g_mkstemp_full(page, O_WRONLY | O_CLOEXEC, 0600);
    if (descriptor < 0) {
        (void)FAIL(error, "cannot write a page in %s: %s; make room there, or use `logprof export`",
                   folder, g_strerror(errno));
        return NULL;
    }
    close(descriptor);
    return g_steal_pointer(&page);
}

struct old_page {
    char *path;
    gint64 written_us;
};

static int newer_first(gconstpointer a, gconstpointer b)
{
    return DESCENDING(((const struct old_page *)a)->written_us,
                      ((const struct old_page *)b)->written_us);
}

/* A command that is killed leaves the draft that outputs/output_file.c was writing. */
static gboolean is_page_or_draft(const char *name)
{
    return g_pattern_match_simple("*.??????.html", name) ||
           g_pattern_match_simple(".logprof-??????", name);
}

void remove_old_pages(const char *page)
{
    g_autofree char *folder = g_path_get_dirname(page);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(struct old_page));
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (!is_page_or_draft(name) || g_str_equal(path, page) || lstat(path, &status) != 0)
            continue;
        struct old_page other = {g_steal_pointer(&path), status.st_mtim.tv_sec * G_USEC_PER_SEC +
                                                             status.st_mtim.tv_nsec / 1000};
        g_array_append_val(others, other);
    }
    g_array_sort(others, newer_first);
    for (guint i = 0; i < others->len; i++) {
        g_autofree char *path = g_array_index(others, struct old_page, i).path;
        if (i + 1 >= PAGE_LIMIT)
            unlink(path);
    }
}
