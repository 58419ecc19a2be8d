/* Finding a process's CPU quotas, in files that are laid out as the kernel's are. */
#include "profiler/base/cpu_quota.h"

#include <ftw.h>
#include <glib.h>
#include <stdio.h>

/* Each test has a folder of its own, which stands for both /proc/self and /sys/fs. GLib's
 * G_TEST_OPTION_ISOLATE_DIRS would make one, but it leaks, which the sanitizer reports. */
static char *folder;

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    return remove(path);
}

static void remove_folder(gpointer path)
{
    g_assert_cmpint(nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS), ==, 0);
    g_free(path);
}

static void make_folder(void)
{
    folder = g_dir_make_tmp(NULL, NULL);
    g_assert_nonnull(folder);
    g_test_queue_destroy(remove_folder, folder);
}

/* An @ in TEXT stands for the folder. */
static void put(const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_auto(GStrv) parts = g_strsplit(text, "@", -1);
    g_autofree char *contents = g_strjoinv(folder, parts);
    g_assert_cmpint(g_mkdir_with_parents(parent, 0700), ==, 0);
    g_assert_true(
        g_file_set_contents_full(path, contents, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static void assert_takes(struct cpu_quota *quota, struct throttling expected)
{
    struct throttling taken = cpu_quota_take(quota);
    g_assert_cmpuint(taken.quota_us, ==, expected.quota_us);
    g_assert_cmpuint(taken.period_us, ==, expected.period_us);
    g_assert_cmpuint(taken.periods, ==, expected.periods);
    g_assert_cmpuint(taken.throttled_periods, ==, expected.throttled_periods);
    g_assert_cmpuint(taken.throttled_ns, ==, expected.throttled_ns);
}

static void test_version_2_with_ancestors(void)
{
    make_folder();
    put("cgroup", "0::/pod/box/inner\n");
    put("mountinfo", "21 1 0:5 / /proc rw - proc proc rw\n"
                     "22 1 0:6 / @/all\\040groups rw shared:4 - cgroup2 cgroup2 rw\n");
    put("all groups/pod/box/inner/cpu.max", "max 100000\n");
    put("all groups/pod/box/inner/cpu.stat", "nr_periods 0\n");
    put("all groups/pod/box/cpu.max", "25000 50000\n");
    put("all groups/pod/box/cpu.stat", "nr_periods 10\nnr_throttled 5\nthrottled_usec 70\n");
    put("all groups/pod/cpu.max", "200000 100000\n");
    put("all groups/pod/cpu.stat",
        "usage_usec 1\nnr_periods 8\nnr_throttled 1\nthrottled_usec 9\n");
    struct cpu_quota quota = {0};
    cpu_quota_find(&quota, folder);
    assert_takes(&quota, (struct throttling){25000, 50000, 0, 0, 0});

    put("all groups/pod/box/cpu.stat", "nr_periods 30\nnr_throttled 8\nthrottled_usec 100\n");
    assert_takes(&quota, (struct throttling){25000, 50000, 20, 3, 30000});

    put("all groups/pod/cpu.stat",
        "usage_usec 2\nnr_periods 18\nnr_throttled 5\nthrottled_usec 59\n");
    assert_takes(&quota, (struct throttling){200000, 100000, 10, 4, 50000});
}

static void test_version_1_in_container(void)
{
    make_folder();
    put("cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/a1\n0::/other\n");
    put("mountinfo", "31 1 0:7 /docker/a1 @/cpu ro - cgroup cgroup rw,cpu,cpuacct\n"
                     "32 1 0:7 /docker/a @/neighbour ro - cgroup cgroup rw,cpu,cpuacct\n"
                     "33 1 0:8 / @/cpuset ro - cgroup cgroup rw,cpuset\n"
                     "34 1 0:9 / @/unified ro - cgroup2 cgroup2 rw\n");
    put("cpu/cpu.cfs_quota_us", "150000\n");
    put("cpu/cpu.cfs_period_us", "100000\n");
    put("cpu/cpu.stat", "nr_periods 4\nnr_throttled 2\nthrottled_time 1000\n");
    struct cpu_quota quota = {0};
    cpu_quota_find(&quota, folder);
    put("cpu/cpu.stat", "nr_periods 9\nnr_throttled 3\nthrottled_time 1700\n");
    assert_takes(&quota, (struct throttling){150000, 100000, 5, 1, 700});

    put("cpu/cpu.cfs_quota_us", "-1\n");
    cpu_quota_find(&quota, folder);
    assert_takes(&quota, (struct throttling){0});
}

static void test_missing_and_odd_files(void)
{
    make_folder();
    struct cpu_quota quota = {0};
    cpu_quota_find(&quota, folder);
    assert_takes(&quota, (struct throttling){0});

    put("cgroup", "\nnonsense\n0::/\n");
    put("mountinfo", "\n - cgroup2 \n22 1 0:6 / @/groups rw - cgroup2 cgroup2 rw\n");
    put("groups/cpu.max", "5000\n");
    put("groups/cpu.stat", "nr_periods 1\n");
    cpu_quota_find(&quota, folder);
    assert_takes(&quota, (struct throttling){0});
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cpu_quota/version-2-with-ancestors", test_version_2_with_ancestors);
    g_test_add_func("/cpu_quota/version-1-in-container", test_version_1_in_container);
    g_test_add_func("/cpu_quota/missing-and-odd-files", test_missing_and_odd_files);
    return g_test_run();
}
