// Replays a file of calls through Mario Kart Wii's collision layer, and prints their results.
//
//     cc replay.c $(pkg-config --cflags --libs kcol) -o replay
//     ./replay data/demo.calls.csv data
//
// With --flush-subnormals first, it runs with subnormals flushed to zero, as many simulators do.
//
// docs/simulators.md describes both formats. This program takes only clean files, with no blank lines or extra fields.

#include <inttypes.h>
#include <kcol.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

enum { MAX_LINE = 4096 };

typedef struct {
    const char *path;
    // Those of the files that the calls name. A null pointer ends them.
    char **folders;
    size_t line_number;
    char *rest_of_line;
    KcolCourse *course;
    size_t object_count;
} Replay;

static void fail(const Replay *replay, const char *message) {
    fprintf(stderr, "error: %s: line %zu: %s\n", replay->path, replay->line_number, message);
    exit(EXIT_FAILURE);
}

static void require(const Replay *replay, KcolStatus status) {
    if (status != KCOL_STATUS_OK) fail(replay, kcol_last_error());
}

static const char *read_text(Replay *replay) {
    char *field = replay->rest_of_line;
    char *end = field + strcspn(field, ",\r\n");
    replay->rest_of_line = *end == ',' ? end + 1 : end;
    *end = '\0';
    return field;
}

static float read_float(Replay *replay) {
    const char *field = read_text(replay);
    char *end;
    float number = strtof(field, &end);
    if (end == field || *end != '\0') fail(replay, "a field is missing or is no number");
    return number;
}

static uint32_t read_integer(Replay *replay, int base) {
    const char *field = read_text(replay);
    char *end;
    unsigned long number = strtoul(field, &end, base);
    if (end == field || *end != '\0') fail(replay, "a field is missing or is no whole number");
    return (uint32_t)number;
}

// C does not fix the order in which an initialiser's items are evaluated, so each field has a statement of its own.
static KcolVec3 read_vec3(Replay *replay) {
    KcolVec3 vector;
    vector.x = read_float(replay);
    vector.y = read_float(replay);
    vector.z = read_float(replay);
    return vector;
}

static KcolSphere read_sphere(Replay *replay) {
    KcolSphere sphere;
    sphere.center = read_vec3(replay);
    sphere.radius = read_float(replay);
    return sphere;
}

static KcolMatrix read_matrix(Replay *replay) {
    KcolMatrix matrix;
    for (int index = 0; index < 12; index++) matrix.rows[index / 4][index % 4] = read_float(replay);
    return matrix;
}

static KcolGameMesh *read_mesh(Replay *replay) {
    const char *file = read_text(replay);
    KcolGameMesh *mesh;
    KcolStatus status = KCOL_STATUS_IO;
    for (char **folder = replay->folders; *folder != NULL && status == KCOL_STATUS_IO; folder++) {
        char path[2 * MAX_LINE];
        snprintf(path, sizeof path, "%s/%s", *folder, file);
        status = kcol_game_mesh_open(path, &mesh);
    }
    require(replay, status);
    return mesh;
}

// Prints the fewest digits that read back to the same bits.
static void print_float(float number) {
    char text[32];
    for (int digits = 6; digits <= 9; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtof(text, NULL) == number) break;
    }
    fputs(text, stdout);
}

static void print_field(bool is_present, float number) {
    putchar(',');
    if (is_present) print_float(number);
}

static void print_vec3(bool is_present, KcolVec3 vector) {
    print_field(is_present, vector.x);
    print_field(is_present, vector.y);
    print_field(is_present, vector.z);
}

static void print_deepest(KcolDeepest deepest) {
    print_field(deepest.found, deepest.depth);
    print_vec3(deepest.found, deepest.normal);
}

static void print_log(const Replay *replay) {
    const KcolLogEntry *entries;
    size_t count;
    require(replay, kcol_course_log(replay->course, &entries, &count));
    for (size_t index = 0; index < count; index++) {
        printf("%s%" PRIx16 ":", index > 0 ? " " : "", entries[index].attribute);
        print_float(entries[index].depth);
    }
}

static void run_course(Replay *replay) {
    KcolGameMesh *mesh = read_mesh(replay);
    kcol_course_free(replay->course);
    require(replay, kcol_course_new(mesh, &replay->course));
    kcol_game_mesh_free(mesh);
    replay->object_count = 0;
}

static void run_add(Replay *replay) {
    KcolGameMesh *mesh = read_mesh(replay);
    float margin = read_float(replay);
    float scale = read_float(replay);
    KcolMatrix matrix = read_matrix(replay);
    size_t object;
    require(replay, kcol_course_add_object(replay->course, mesh, &matrix, scale, margin, &object));
    kcol_game_mesh_free(mesh);
    replay->object_count++;

    KcolObjectInfo info;
    require(replay, kcol_course_object_info(replay->course, object, &info));
    print_field(true, info.center_x);
    print_field(true, info.center_z);
    print_field(true, info.half_width);
}

static void run_move(Replay *replay) {
    size_t object = read_integer(replay, 10);
    float scale = read_float(replay);
    KcolMatrix matrix = read_matrix(replay);
    require(replay, kcol_course_move_object(replay->course, object, &matrix, scale, read_vec3(replay)));
    require(replay, kcol_matrix_invert(&matrix));
    for (int index = 0; index < 12; index++) print_field(true, matrix.rows[index / 4][index % 4]);
}

static void run_enable(Replay *replay) {
    size_t object = read_integer(replay, 10);
    require(replay, kcol_course_set_object_enabled(replay->course, object, read_integer(replay, 10) != 0));
}

static void run_fill(Replay *replay) {
    KcolSphere bound = read_sphere(replay);
    require(replay, kcol_course_fill_caches(replay->course, bound, read_integer(replay, 16)));
    size_t count;
    require(replay, kcol_course_cached_prism_count(replay->course, &count));
    printf(",%zu", count);
    for (size_t object = 0; object < replay->object_count; object++) {
        KcolObjectInfo info;
        require(replay, kcol_course_object_info(replay->course, object, &info));
        printf(",%zu", info.cached_prism_count);
    }
}

static void run_deepest(Replay *replay) {
    int32_t index;
    require(replay, kcol_course_log_deepest(replay->course, read_integer(replay, 16), &index));
    putchar(',');
    if (index >= 0) printf("%" PRId32, index);
}

static KcolCheck read_check(Replay *replay) {
    KcolCheck check = {0};
    const char *letters = read_text(replay);
    if (strchr(letters, 'c')) check.flags |= KCOL_CHECK_CACHED;
    if (strchr(letters, 'p')) check.flags |= KCOL_CHECK_PUSH_ONLY;
    if (strchr(letters, 't')) check.flags |= KCOL_CHECK_TYPES_ONLY;
    if (strchr(letters, 'l')) check.flags |= KCOL_CHECK_LOGGED;
    if (strchr(letters, 's')) check.flags |= KCOL_CHECK_SEPARATE_SOFT_WALLS;
    check.sphere = read_sphere(replay);
    if (strncmp(replay->rest_of_line, ",,,", 3) == 0) {
        replay->rest_of_line += 3;
    } else {
        check.flags |= KCOL_CHECK_MOVING;
        check.previous = read_vec3(replay);
    }
    check.mask = read_integer(replay, 16);
    return check;
}

static void run_check(Replay *replay) {
    KcolCheck check = read_check(replay);
    KcolCollision collision;
    require(replay, kcol_course_check(replay->course, &check, &collision));
    printf(",%d", collision.found);
    if (!collision.found) return;
    printf(",%" PRIx32, collision.types);
    print_vec3(!(check.flags & KCOL_CHECK_TYPES_ONLY), collision.push);
    print_deepest(collision.floor);
    print_deepest(collision.wall);
    print_field(collision.wall.found, collision.crease);
    print_field(collision.ride.found, collision.ride.depth);
    print_vec3(collision.ride.found, collision.ride.velocity);
    print_deepest(collision.soft_wall);
    print_vec3(collision.soft_wall.found, collision.soft_push);
    putchar(',');
    if (check.flags & KCOL_CHECK_LOGGED) print_log(replay);
}

static void run_frame(Replay *replay) {
    require(replay, kcol_course_begin_frame(replay->course));
}

static void run_paused(Replay *replay) {
    require(replay, kcol_course_begin_paused_frame(replay->course));
}

static const struct {
    const char *name;
    bool has_row;
    void (*run)(Replay *);
} CALLS[] = {
    {"course", false, run_course}, {"frame", false, run_frame},    {"paused", false, run_paused},
    {"add", true, run_add},        {"move", true, run_move},       {"enable", false, run_enable},
    {"fill", true, run_fill},      {"deepest", true, run_deepest}, {"check", true, run_check},
};

static void run_line(Replay *replay) {
    const char *name = read_text(replay);
    for (size_t index = 0; index < sizeof CALLS / sizeof CALLS[0]; index++) {
        if (strcmp(name, CALLS[index].name) != 0) continue;
        if (CALLS[index].has_row) printf("%zu", replay->line_number);
        CALLS[index].run(replay);
        if (CALLS[index].has_row) putchar('\n');
        return;
    }
    fail(replay, "this is no call; give course, frame, paused, add, move, enable, fill, deepest or check");
}

static void flush_subnormals(void) {
#ifdef __x86_64__
    enum { FLUSH_RESULTS = 0x8000, FLUSH_INPUTS = 0x0040 };
    _mm_setcsr(_mm_getcsr() | FLUSH_RESULTS | FLUSH_INPUTS);
#else
    fputs("skipped --flush-subnormals: it is written only for x86-64\n", stderr);
#endif
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--flush-subnormals") == 0) {
        flush_subnormals();
        argc--;
        argv++;
    }
    if (argc < 3) {
        fputs("usage: replay [--flush-subnormals] CALLS.csv FOLDER...\n", stderr);
        return 2;
    }
    Replay replay = {.path = argv[1], .folders = &argv[2]};
    FILE *file = fopen(replay.path, "r");
    if (file == NULL) {
        perror(replay.path);
        return EXIT_FAILURE;
    }
    char line[MAX_LINE];
    while (fgets(line, sizeof line, file)) {
        replay.line_number++;
        replay.rest_of_line = line;
        run_line(&replay);
    }
    kcol_course_free(replay.course);
    fclose(file);
    return EXIT_SUCCESS;
}
