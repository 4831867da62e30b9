// Tests the installed header and library from C++. examples/replay.c covers the answers of the game's layer.

#include <kcol.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define EXPECT_OK(call) EXPECT((call) == KCOL_STATUS_OK)
#define EXPECT_ERROR(call, status, words) EXPECT((call) == (status) && std::strstr(kcol_last_error(), words))
#define EXPECT_NULL_REFUSED(call, name) EXPECT_ERROR(call, KCOL_STATUS_BAD_INPUT, "`" name "` is a null pointer")

// The layouts are a promise to programs that are already compiled.
static_assert(sizeof(KcolQuery) == 36 && sizeof(KcolContact) == sizeof(size_t) + 24, "");
static_assert(sizeof(KcolCast) == 36 && sizeof(KcolHit) == 36 && sizeof(KcolSlide) == 88, "");
static_assert(sizeof(KcolCheck) == 36 && sizeof(KcolCollision) == 116 && sizeof(KcolLogEntry) == 8, "");
static_assert(sizeof(KcolPushBox) == 24 && sizeof(KcolOrigin) == 8 && sizeof(KcolTriangle) == 40, "");

namespace {

const char FLOOR[] = "v 0 0 0\nv 0 0 700\nv 700 0 0\nusemtl road_F0060\nf 1 2 3\n";
const KcolSphere BALL = {{100, 40, 100}, 50};
const KcolSphere BOUND = {{100, 40, 100}, 250};
const KcolMatrix IDENTITY = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

void expect(bool holds, const char *text, int line) {
    if (holds) return;
    std::fprintf(stderr, "api.cpp:%d: failed: %s\nlast error: %s\n", line, text, kcol_last_error());
    std::exit(EXIT_FAILURE);
}

void test_files(const char *course_path) {
    KcolMesh *mesh;
    KcolGameMesh *game;
    EXPECT_OK(kcol_mesh_open(course_path, &mesh));
    EXPECT_OK(kcol_game_mesh_open(course_path, &game));
    kcol_mesh_free(mesh);
    kcol_game_mesh_free(game);

    EXPECT_ERROR(kcol_mesh_open("absent.kcl", &mesh), KCOL_STATUS_IO, "absent.kcl");
    EXPECT_ERROR(kcol_game_mesh_from_bytes("\0\1\2\3", 4, &game), KCOL_STATUS_BAD_FILE, "");
    EXPECT(mesh == nullptr && game == nullptr);
    EXPECT_ERROR(kcol_mesh_from_bytes(FLOOR, SIZE_MAX, &mesh), KCOL_STATUS_BAD_INPUT, "true length");
}

template <typename Mesh, typename Find>
void test_contacts(const Mesh *mesh, Find find) {
    // Every second sphere touches, and there are more than the library converts at once.
    std::vector<KcolQuery> queries;
    for (uint32_t index = 0; index < 2200; index++) {
        queries.push_back({BALL, {100, 60, 100}, index % 2 ? UINT32_MAX : 0, index / 100 % 3});
    }
    size_t total;
    EXPECT_OK(find(mesh, queries.data(), queries.size(), nullptr, 0, &total));
    EXPECT(total == 1100);
    for (size_t capacity : {3, 1100}) {
        std::vector<KcolContact> contacts(capacity);
        EXPECT_OK(find(mesh, queries.data(), queries.size(), contacts.data(), capacity, &total));
        const KcolContact &last = contacts.back();
        EXPECT(total == 1100 && last.query == 2 * capacity - 1 && last.prism == 0 && last.depth == 10);
        EXPECT(last.normal.y == 1 && last.attribute == 0x60 && last.feature == KCOL_FEATURE_FACE);
    }

    // A sphere beside the rim, which came from behind the face.
    KcolQuery query = {{{-30, 10, 100}, 50}, {-30, -10, 100}, UINT32_MAX, KCOL_RULE_OVERLAP};
    KcolContact contact;
    EXPECT_OK(find(mesh, &query, 1, &contact, 1, &total));
    EXPECT(total == 1 && contact.feature == KCOL_FEATURE_EDGE);
    for (uint32_t rule : {KCOL_RULE_STILL, KCOL_RULE_MOVING}) {
        query.rule = rule;
        EXPECT_OK(find(mesh, &query, 1, &contact, 1, &total));
        EXPECT(total == 0);
    }
    EXPECT_OK(find(mesh, nullptr, 0, nullptr, 0, &total));

    EXPECT_NULL_REFUSED(find(nullptr, &query, 1, &contact, 1, &total), "mesh");
    EXPECT_NULL_REFUSED(find(mesh, nullptr, 1, &contact, 1, &total), "queries");
    EXPECT_NULL_REFUSED(find(mesh, &query, 1, nullptr, 1, &total), "contacts");
    EXPECT_NULL_REFUSED(find(mesh, &query, 1, &contact, 1, nullptr), "total");
    query.rule = 3;
    EXPECT_ERROR(find(mesh, &query, 1, &contact, 1, &total), KCOL_STATUS_BAD_INPUT, "rule 3");
}

void test_casts(const KcolMesh *mesh) {
    KcolCast down = {{{100, 100, 100}, 50}, {100, -100, 100}, UINT32_MAX, 0};
    KcolHit hit;
    EXPECT_OK(kcol_mesh_cast(mesh, &down, 1, &hit));
    EXPECT(hit.found && hit.t == 0.25f && hit.point.x == 100 && hit.normal.y == 1 && hit.attribute == 0x60);

    std::vector<KcolCast> rays(1100, {{{100, -100, 100}, 0}, {100, 100, 100}, UINT32_MAX, 0});
    rays.back().flags = KCOL_CAST_TWO_SIDED;
    std::vector<KcolHit> hits(rays.size());
    EXPECT_OK(kcol_mesh_cast(mesh, rays.data(), rays.size(), hits.data()));
    EXPECT(!hits.front().found && hits.back().found && hits.back().t == 0.5f && hits.back().normal.y == -1);

    EXPECT_NULL_REFUSED(kcol_mesh_cast(nullptr, &down, 1, &hit), "mesh");
    EXPECT_NULL_REFUSED(kcol_mesh_cast(mesh, nullptr, 1, &hit), "casts");
    EXPECT_NULL_REFUSED(kcol_mesh_cast(mesh, &down, 1, nullptr), "hits");
    down.flags = 4;
    EXPECT_ERROR(kcol_mesh_cast(mesh, &down, 1, &hit), KCOL_STATUS_BAD_INPUT, "flags 0x4");
}

void test_only_solid_types_stop_by_default(const KcolMesh *road) {
    const char TRIGGER[] = "v 0 0 0\nv 0 0 700\nv 700 0 0\nusemtl sound_F0018\nf 1 2 3\n";
    KcolMesh *trigger;
    EXPECT_OK(kcol_mesh_from_bytes(TRIGGER, std::strlen(TRIGGER), &trigger));
    const KcolCast casts[] = {{BALL, {100, -100, 100}, 0, KCOL_CAST_SOLID}, {BALL, {100, -100, 100}, UINT32_MAX, 0}};
    KcolHit hits[2];
    EXPECT_OK(kcol_mesh_cast(road, casts, 2, hits));
    EXPECT(hits[0].found && hits[1].found);
    EXPECT_OK(kcol_mesh_cast(trigger, casts, 2, hits));
    EXPECT(!hits[0].found && hits[1].found);

    KcolSlide slide;
    EXPECT_OK(kcol_mesh_push_out(road, &BALL, 1, &slide));
    EXPECT(slide.position.y == 50 && slide.floor.found && slide.floor.attribute == 0x60 && !slide.wall.found);
    EXPECT_OK(kcol_mesh_push_out(trigger, &BALL, 1, &slide));
    EXPECT(slide.position.y == 40 && !slide.floor.found && !slide.squeezed);
    EXPECT_NULL_REFUSED(kcol_mesh_push_out(road, nullptr, 1, &slide), "spheres");
    kcol_mesh_free(trigger);
}

bool hits_through_cache(KcolCourse *course) {
    KcolCheck check = {BALL, {0, 0, 0}, UINT32_MAX, KCOL_CHECK_CACHED};
    KcolCollision collision;
    EXPECT_OK(kcol_course_check(course, &check, &collision));
    return collision.found;
}

void test_forks(KcolCourse *course) {
    KcolCourse *fork;
    EXPECT_OK(kcol_course_clone(course, &fork));
    EXPECT_OK(kcol_course_fill_caches(course, BOUND, UINT32_MAX));
    EXPECT(hits_through_cache(course) && !hits_through_cache(fork));
    EXPECT_OK(kcol_course_copy(fork, course));
    EXPECT_OK(kcol_course_copy(fork, fork));
    EXPECT(hits_through_cache(fork));
    kcol_course_free(fork);
}

template <typename Mesh, typename Read>
void test_triangles(const Mesh *mesh, Read read) {
    size_t total;
    KcolTriangle triangles[2] = {};
    triangles[1].attribute = 7;
    EXPECT_OK(read(mesh, nullptr, 0, &total));
    EXPECT(total == 1);
    EXPECT_OK(read(mesh, triangles, 2, &total));
    const KcolVec3 *corners = triangles[0].corners;
    EXPECT(std::round(corners[0].x + corners[1].x + corners[2].x) == 700 && corners[1].y == 0);
    EXPECT(triangles[0].attribute == 0x60 && triangles[1].attribute == 7);
    EXPECT_NULL_REFUSED(read(nullptr, triangles, 1, &total), "mesh");
    EXPECT_NULL_REFUSED(read(mesh, nullptr, 1, &total), "triangles");
    EXPECT_NULL_REFUSED(read(mesh, triangles, 1, nullptr), "total");
}

// Returns how far the ball is pushed up, to the nearest unit.
float logged_push(KcolCourse *course) {
    KcolCheck check = {BALL, {0, 0, 0}, UINT32_MAX, KCOL_CHECK_LOGGED};
    KcolCollision collision;
    KcolPushBox box, soft_box;
    EXPECT_OK(kcol_course_check_with_boxes(course, &check, &collision, &box, &soft_box));
    EXPECT(box.min.y == 0 && box.max.y == collision.push.y && soft_box.max.y == 0);
    EXPECT_NULL_REFUSED(kcol_course_check_with_boxes(course, &check, &collision, nullptr, &box), "push_box");
    return std::round(collision.push.y);
}

void test_objects_and_state(const KcolGameMesh *mesh) {
    const KcolMatrix RAISED = {{{1, 0, 0, 0}, {0, 1, 0, 5}, {0, 0, 1, 0}}};
    KcolCourse *course;
    size_t lift, other_mesh, size;
    EXPECT_OK(kcol_course_new(mesh, &course));
    EXPECT_OK(kcol_course_add_object(course, mesh, &IDENTITY, 1, 0, &lift));
    EXPECT_OK(kcol_course_add_object_mesh(course, lift, mesh, &RAISED, 1, &other_mesh));
    EXPECT(logged_push(course) == 10 && other_mesh == 1);
    EXPECT_OK(kcol_course_use_object_mesh(course, lift, other_mesh));
    EXPECT_OK(kcol_course_begin_paused_frame(course));
    EXPECT(logged_push(course) == 15);

    EXPECT_OK(kcol_course_state_size(course, &size));
    std::vector<char> state(size + 1);
    EXPECT_OK(kcol_course_save_state(course, &state[1], size));
    EXPECT_OK(kcol_course_set_object_enabled(course, lift, 0));
    EXPECT(logged_push(course) == 10);
    EXPECT_OK(kcol_course_load_state(course, &state[1], size));
    EXPECT(logged_push(course) == 15);

    EXPECT_ERROR(kcol_course_save_state(course, state.data(), size + 1), KCOL_STATUS_BAD_INPUT, "state_size");
    // The failure has left the earlier state whole.
    EXPECT_OK(kcol_course_load_state(course, &state[1], size));
    EXPECT_ERROR(kcol_course_load_state(course, &state[1], size - 1), KCOL_STATUS_BAD_INPUT, "all that was saved");
    EXPECT_ERROR(kcol_course_load_state(course, "no state", 8), KCOL_STATUS_BAD_INPUT, "not a course's state");
    EXPECT_ERROR(kcol_course_use_object_mesh(course, lift, 2), KCOL_STATUS_BAD_INPUT, "no mesh 2");
    EXPECT_ERROR(kcol_course_set_object_enabled(course, 1, 1), KCOL_STATUS_BAD_INPUT, "no object 1");
    EXPECT_ERROR(kcol_course_add_object_mesh(course, 1, mesh, &RAISED, 1, &size), KCOL_STATUS_BAD_INPUT, "no object 1");
    EXPECT_NULL_REFUSED(kcol_course_save_state(course, nullptr, size), "bytes");
    EXPECT_NULL_REFUSED(kcol_course_load_state(course, nullptr, size), "bytes");
    kcol_course_free(course);
}

void test_log(const KcolGameMesh *mesh) {
    KcolCourse *course;
    size_t count;
    const KcolLogEntry *entries;
    KcolOrigin origins[3];
    EXPECT_OK(kcol_course_new(mesh, &course));
    EXPECT_OK(kcol_course_add_object(course, mesh, &IDENTITY, 1, 0, &count));
    logged_push(course);
    EXPECT_OK(kcol_course_log_set(course, 1, {0x2060, 1}));
    EXPECT_OK(kcol_course_log_push(course, {0x0C, 2}));
    EXPECT_OK(kcol_course_log(course, &entries, &count));
    EXPECT(count == 3 && entries[0].attribute == 0x60 && entries[1].attribute == 0x2060 && entries[2].depth == 2);
    for (size_t index = 0; index < count; index++) EXPECT_OK(kcol_course_log_origin(course, index, &origins[index]));
    EXPECT(origins[0].prism == 0 && origins[0].object == -1 && origins[1].object == 0 && origins[2].prism == -1);
    EXPECT_OK(kcol_course_log_clear(course));
    EXPECT_ERROR(kcol_course_log_origin(course, 0, origins), KCOL_STATUS_BAD_INPUT, "no entry 0");
    EXPECT_ERROR(kcol_course_log_set(course, 0, {}), KCOL_STATUS_BAD_INPUT, "no entry 0");
    kcol_course_free(course);
}

void test_bad_arguments(KcolCourse *course, const KcolGameMesh *mesh) {
    size_t index;
    KcolObjectInfo info;
    KcolMatrix zero = {};
    KcolCheck check = {BALL, {0, 0, 0}, UINT32_MAX, KCOL_CHECK_PUSH_ONLY | KCOL_CHECK_TYPES_ONLY};
    KcolCollision collision;
    EXPECT_ERROR(kcol_course_check(course, &check, &collision), KCOL_STATUS_BAD_INPUT, "flags 0x30");
    EXPECT_ERROR(kcol_matrix_invert(&zero), KCOL_STATUS_BAD_INPUT, "no inverse");
    EXPECT_ERROR(kcol_course_add_object(course, mesh, &IDENTITY, 0, 0, &index), KCOL_STATUS_BAD_INPUT, "scale");
    EXPECT_ERROR(kcol_course_add_object(course, mesh, &IDENTITY, 1, NAN, &index), KCOL_STATUS_BAD_INPUT, "margin");
    EXPECT_NULL_REFUSED(kcol_course_add_object(course, mesh, &IDENTITY, 1, 0, nullptr), "index");
    EXPECT_ERROR(kcol_course_object_info(course, 0, &info), KCOL_STATUS_BAD_INPUT, "no object 0");
    EXPECT_ERROR(kcol_course_move_object(course, 0, &IDENTITY, 1, {}), KCOL_STATUS_BAD_INPUT, "no object 0");
}

void test_null_pointers(KcolCourse *course, const KcolGameMesh *mesh) {
    KcolMesh *new_mesh;
    KcolGameMesh *new_game;
    KcolCourse *new_course;
    size_t count;
    int32_t deepest;
    KcolObjectInfo info;
    KcolCheck check = {};
    KcolCollision collision;
    const KcolLogEntry *entries;
    EXPECT_OK(kcol_course_add_object(course, mesh, &IDENTITY, 1, 0, &count));

    EXPECT_NULL_REFUSED(kcol_mesh_open(nullptr, &new_mesh), "path");
    EXPECT_NULL_REFUSED(kcol_mesh_open("", nullptr), "mesh");
    EXPECT_NULL_REFUSED(kcol_mesh_from_bytes(nullptr, 1, &new_mesh), "bytes");
    EXPECT_NULL_REFUSED(kcol_mesh_from_bytes(FLOOR, 1, nullptr), "mesh");
    EXPECT_NULL_REFUSED(kcol_game_mesh_open(nullptr, &new_game), "path");
    EXPECT_NULL_REFUSED(kcol_game_mesh_open("", nullptr), "mesh");
    EXPECT_NULL_REFUSED(kcol_game_mesh_from_bytes(nullptr, 1, &new_game), "bytes");
    EXPECT_NULL_REFUSED(kcol_game_mesh_from_bytes(FLOOR, 1, nullptr), "mesh");
    EXPECT_NULL_REFUSED(kcol_course_new(nullptr, &new_course), "mesh");
    EXPECT_NULL_REFUSED(kcol_course_new(mesh, nullptr), "course");
    EXPECT_NULL_REFUSED(kcol_course_clone(nullptr, &new_course), "source");
    EXPECT_NULL_REFUSED(kcol_course_clone(course, nullptr), "course");
    EXPECT_NULL_REFUSED(kcol_course_copy(nullptr, course), "course");
    EXPECT_NULL_REFUSED(kcol_course_copy(course, nullptr), "source");
    EXPECT_NULL_REFUSED(kcol_course_begin_frame(nullptr), "course");
    EXPECT_NULL_REFUSED(kcol_course_fill_caches(nullptr, BOUND, 0), "course");
    EXPECT_NULL_REFUSED(kcol_course_cached_prism_count(nullptr, &count), "course");
    EXPECT_NULL_REFUSED(kcol_course_cached_prism_count(course, nullptr), "count");
    EXPECT_NULL_REFUSED(kcol_course_add_object(nullptr, mesh, &IDENTITY, 1, 0, &count), "course");
    EXPECT_NULL_REFUSED(kcol_course_add_object(course, nullptr, &IDENTITY, 1, 0, &count), "mesh");
    EXPECT_NULL_REFUSED(kcol_course_add_object(course, mesh, nullptr, 1, 0, &count), "matrix");
    EXPECT_NULL_REFUSED(kcol_course_move_object(nullptr, 0, &IDENTITY, 1, {}), "course");
    EXPECT_NULL_REFUSED(kcol_course_move_object(course, 0, nullptr, 1, {}), "matrix");
    EXPECT_NULL_REFUSED(kcol_course_object_info(nullptr, 0, &info), "course");
    EXPECT_NULL_REFUSED(kcol_course_object_info(course, 0, nullptr), "info");
    EXPECT_NULL_REFUSED(kcol_matrix_invert(nullptr), "matrix");
    EXPECT_NULL_REFUSED(kcol_course_check(nullptr, &check, &collision), "course");
    EXPECT_NULL_REFUSED(kcol_course_check(course, nullptr, &collision), "check");
    EXPECT_NULL_REFUSED(kcol_course_check(course, &check, nullptr), "collision");
    EXPECT_NULL_REFUSED(kcol_course_log(nullptr, &entries, &count), "course");
    EXPECT_NULL_REFUSED(kcol_course_log(course, nullptr, &count), "entries");
    EXPECT_NULL_REFUSED(kcol_course_log(course, &entries, nullptr), "count");
    EXPECT_NULL_REFUSED(kcol_course_log_deepest(nullptr, 0, &deepest), "course");
    EXPECT_NULL_REFUSED(kcol_course_log_deepest(course, 0, nullptr), "index");
    kcol_mesh_free(nullptr);
    kcol_game_mesh_free(nullptr);
    kcol_course_free(nullptr);
}

}  // namespace

int main(int argc, char **argv) {
    EXPECT(argc == 2 && *kcol_last_error() == '\0');
    test_files(argv[1]);

    KcolMesh *mesh;
    KcolGameMesh *game;
    KcolCourse *course;
    EXPECT_OK(kcol_mesh_from_bytes(FLOOR, std::strlen(FLOOR), &mesh));
    EXPECT_OK(kcol_game_mesh_from_bytes(FLOOR, std::strlen(FLOOR), &game));
    EXPECT_OK(kcol_course_new(game, &course));
    test_contacts(mesh, kcol_mesh_contacts);
    test_contacts(game, kcol_game_mesh_contacts);
    test_casts(mesh);
    test_only_solid_types_stop_by_default(mesh);
    test_triangles(mesh, kcol_mesh_triangles);
    test_triangles(game, kcol_game_mesh_triangles);
    test_objects_and_state(game);
    test_log(game);
    test_forks(course);
    test_bad_arguments(course, game);
    test_null_pointers(course, game);

    kcol_mesh_free(mesh);
    kcol_game_mesh_free(game);
    EXPECT(hits_through_cache(course));
    kcol_course_free(course);
    std::printf("kcol %s passed\n", kcol_version());
}
