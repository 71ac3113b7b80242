/* Carries what a user added to a result over to the file that replaces it. */
#include "store/isolation.h"
#include "store/result_layout.h"
#include "store/result_writer.h"

enum {
    COPY_SECONDS = 600 /* the file has been listed once already, and an addition may be large */
};

/* All but the last function run in the isolated process, whose end frees everything. */

static herr_t copy_attribute(hid_t from, const char *name, const H5A_info_t *info, void *target)
{
    (void)info;
    hid_t to = *(hid_t *)target;
    if (H5Aexists(to, name) > 0)
        return 0;
    hid_t attribute = H5Aopen(from, name, H5P_DEFAULT);
    hid_t type = H5Tcopy(H5Aget_type(attribute)), space = H5Aget_space(attribute);
    void *value = memory_new((size_t)H5Sget_simple_extent_npoints(space), H5Tget_size(type));
    hid_t copy = H5Acreate2(to, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    return H5Aread(attribute, type, value) < 0 || H5Awrite(copy, type, value) < 0 ? -1
                                                                                  : H5Aclose(copy);
}

static herr_t copy_link(hid_t from, const char *name, const H5L_info_t *link, hid_t to)
{
    char *value = memory_new(link->u.val_size + 1, 1);
    const char *file, *object;
    if (H5Lget_val(from, name, value, link->u.val_size, H5P_DEFAULT) < 0)
        return -1;
    if (link->type == H5L_TYPE_SOFT)
        return H5Lcreate_soft(value, to, name, H5P_DEFAULT, H5P_DEFAULT);
    if (H5Lunpack_elink_val(value, link->u.val_size, NULL, &file, &object) < 0)
        return -1;
    return H5Lcreate_external(file, object, to, name, H5P_DEFAULT, H5P_DEFAULT);
}

static herr_t copy_missing(hid_t from, hid_t to);

static herr_t copy_member(hid_t from, const char *name, const H5L_info_t *link, void *target)
{
    hid_t to = *(hid_t *)target;
    if (H5Lexists(to, name, H5P_DEFAULT) <= 0)
        return link->type == H5L_TYPE_HARD ? H5Ocopy(from, name, to, name, H5P_DEFAULT, H5P_DEFAULT)
                                           : copy_link(from, name, link, to);
    hid_t own = H5Oopen(to, name, H5P_DEFAULT);
    return copy_missing(H5Oopen(from, name, H5P_DEFAULT), own) < 0 ? -1 : H5Oclose(own);
}

static herr_t copy_missing(hid_t from, hid_t to)
{
    if (H5Aiterate2(from, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, copy_attribute, &to) < 0)
        return -1;
    return H5Iget_type(from) == H5I_DATASET
               ? 0
               : H5Literate(from, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, copy_member, &to);
}

static void copy_all(int socket, const void *context)
{
    const char *const *paths = context;
    isolated_allow(COPY_SECONDS);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    hid_t from = H5Fopen(paths[0], H5F_ACC_RDONLY, access),
          to = H5Fopen(paths[1], H5F_ACC_RDWR, access);
    if (copy_missing(from, to) >= 0 && H5Fflush(to, H5F_SCOPE_GLOBAL) >= 0 && H5Fclose(to) >= 0)
        socket_send(socket, "", 1);
}

bool result_copy_additions(const char *path, const draft *file, failure *why)
{
    isolated copier;
    if (!isolated_start(copy_all, (const char *[]){path, file->temporary}, &copier, why))
        return false;
    char done;
    bool copied = socket_receive(copier.socket, &done, 1);
    isolated_end(&copier);
    return (copied && draft_reads_back(file)) ||
           fail(why,
                "%s: cannot copy what was added to it into the new result; if the disk is not "
                "full, move the file away",
                path);
}
