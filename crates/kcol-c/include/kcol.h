// kcol: fast, exact sphere queries against triangle meshes and Mario Kart KCL files.
//
// - A function that can fail returns a KcolStatus, and kcol_last_error() then has the message.
// - A null pointer is refused, except for an array of length 0. Freeing a null handle does nothing.
// - Handles can be freed in any order. kcol keeps no other pointer that it is given.
// - Threads can share a mesh. A course serves one thread at a time, unless all of them only read it.
// - A mask has a bit for each of the 32 types, and a prism's type is the low five bits of its attribute.

#ifndef KCOL_H
#define KCOL_H

// cbindgen writes this file from the Rust source. To update it, run `.ci/c --update-header`.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The cast hits the backs of faces too.
#define KCOL_CAST_TWO_SIDED 1

// The cast has no mask, and so meets the mesh's solid types, as casts do by default in every other language.
#define KCOL_CAST_SOLID 2

// The contact rule that finds everything that a sphere touches.
#define KCOL_RULE_OVERLAP 0

// The contact rule that pushes out a sphere with no previous centre.
#define KCOL_RULE_STILL 1

// The contact rule that pushes out a sphere from frame to frame.
#define KCOL_RULE_MOVING 2

// The centre is in front of, or behind, the triangle itself.
#define KCOL_FEATURE_FACE 0

// The nearest point is on an edge.
#define KCOL_FEATURE_EDGE 1

// The nearest point is a corner.
#define KCOL_FEATURE_CORNER 2

// The check has a previous centre. One whose y is positive infinity means that there is none, as in the game.
#define KCOL_CHECK_MOVING (1 << 0)

// It goes through the caches. A mesh whose cache is empty then gives no contact, wherever the sphere is.
#define KCOL_CHECK_CACHED (1 << 1)

// It empties the log, and then writes each contact to it. An uncached check of the push only does not empty it.
#define KCOL_CHECK_LOGGED (1 << 2)

// Contacts whose attribute has bit 15 add up to the soft wall, and count towards nothing else.
#define KCOL_CHECK_SEPARATE_SOFT_WALLS (1 << 3)

// It asks for the types, the push and any soft wall, but for no floor, wall, crease or ride.
#define KCOL_CHECK_PUSH_ONLY (1 << 4)

// It asks for the types alone. This cannot be combined with KCOL_CHECK_PUSH_ONLY.
#define KCOL_CHECK_TYPES_ONLY (1 << 5)

// Whether a call succeeded. Later versions may add codes.
typedef enum {
  // It succeeded.
  KCOL_STATUS_OK = 0,
  // The system could not read a file.
  KCOL_STATUS_IO = 1,
  // A file is damaged, or is in no known format.
  KCOL_STATUS_BAD_FILE = 2,
  // An argument is not valid, or is a null pointer.
  KCOL_STATUS_BAD_INPUT = 3,
  // Valid input is more than kcol can hold.
  KCOL_STATUS_LIMIT = 4,
  // kcol has a bug. A course that the call was changing should only be freed.
  KCOL_STATUS_INTERNAL = 5,
} KcolStatus;

// Mario Kart Wii's collision layer: a course and its mesh objects, with their poses, their caches and the log.
typedef struct KcolCourse KcolCourse;

// A mesh under Mario Kart Wii's rules, faults included.
typedef struct KcolGameMesh KcolGameMesh;

// A mesh under the default rules, which are geometrically sound for any mesh.
typedef struct KcolMesh KcolMesh;

// A point or a direction.
typedef struct {
  float x;
  float y;
  float z;
} KcolVec3;

// A sphere. One with a negative radius, or with a number that is NaN or beyond 1e18, touches nothing.
typedef struct {
  KcolVec3 center;
  float radius;
} KcolSphere;

// A sphere that moves in a straight line. With a radius of 0 it is a ray.
typedef struct {
  // The sphere at the start.
  KcolSphere sphere;
  // Where its centre ends.
  KcolVec3 to;
  // The types that it meets. UINT32_MAX is all of them, triggers included. KCOL_CAST_SOLID overrules it.
  uint32_t mask;
  // Any of the KCOL_CAST flags.
  uint32_t flags;
} KcolCast;

// Where a cast first meets a mesh.
typedef struct {
  // Whether it met anything. If not, the other fields are zero.
  bool found;
  uint16_t attribute;
  // The prism's index, from 0.
  uint32_t prism;
  // The fraction of the way at which they meet, from 0 to 1.
  float t;
  // The point touched.
  KcolVec3 point;
  // The direction from that point to the sphere's centre. For a ray, it is the normal of the side that was hit.
  KcolVec3 normal;
} KcolHit;

// A sphere whose contacts are wanted.
typedef struct {
  KcolSphere sphere;
  // The previous centre, for KCOL_RULE_MOVING.
  KcolVec3 previous;
  // The types that it meets. UINT32_MAX is all of them.
  uint32_t mask;
  // One of the KCOL_RULE constants.
  uint32_t rule;
} KcolQuery;

// A sphere touching one prism.
typedef struct {
  // The query's index.
  size_t query;
  // The prism's index, from 0.
  uint32_t prism;
  // How far the sphere must move along the normal to come free.
  float depth;
  // The face's normal, at an edge or corner too.
  KcolVec3 normal;
  uint16_t attribute;
  // One of the KCOL_FEATURE constants.
  uint8_t feature;
} KcolContact;

// Where a sphere touches a triangle.
typedef struct {
  // Whether there is such a triangle. If not, the other fields are zero.
  bool found;
  uint16_t attribute;
  // The prism's index, from 0.
  uint32_t prism;
  // How far the sphere would have gone in, along the normal.
  float depth;
  // The point touched.
  KcolVec3 point;
  // The direction from that point to the sphere's centre.
  KcolVec3 normal;
} KcolTouch;

// Where a sphere has been moved to.
typedef struct {
  // Its centre.
  KcolVec3 position;
  // Whether it still overlaps something, because there is no room for it.
  bool squeezed;
  // The nearest floor that it ends touching.
  KcolTouch floor;
  // The nearest wall that it ends touching.
  KcolTouch wall;
} KcolSlide;

// The triangle of one prism. A degenerate prism's is all zero.
typedef struct {
  // They go counter-clockwise, seen from the front.
  KcolVec3 corners[3];
  uint16_t attribute;
} KcolTriangle;

// A transform from an object's frame to the course's. Each row ends with its translation.
typedef struct {
  float rows[3][4];
} KcolMatrix;

// What the game keeps for an object.
typedef struct {
  // The centre of the square within which the object is found.
  float center_x;
  float center_z;
  // Half of that square's width.
  float half_width;
  // The number of prisms in the object's cache.
  size_t cached_prism_count;
} KcolObjectInfo;

// What a kart asks of a course.
typedef struct {
  KcolSphere sphere;
  // The previous centre, for KCOL_CHECK_MOVING.
  KcolVec3 previous;
  // The types that it meets. UINT32_MAX is all of them.
  uint32_t mask;
  // Any of the KCOL_CHECK constants, joined with `|`.
  uint32_t flags;
} KcolCheck;

// The deepest of some contacts.
typedef struct {
  // Whether there was any.
  bool found;
  float depth;
  // The face's normal, in the course's frame.
  KcolVec3 normal;
} KcolDeepest;

// The object that a sphere stands on.
typedef struct {
  // Whether there is one.
  bool found;
  // The depth of its floor.
  float depth;
  KcolVec3 velocity;
} KcolRide;

// What a check met. Whatever is absent, or was not asked for, is zero.
typedef struct {
  // Whether there was any contact, even a soft or a non-solid one.
  bool found;
  // The mask of every type touched.
  uint32_t types;
  // How to move the sphere to free it.
  KcolVec3 push;
  KcolDeepest floor;
  KcolDeepest wall;
  // How sharply two walls of one mesh meet: from 0 for one wall, to 1 for a right angle or more.
  float crease;
  // The object with the deepest floor, even if the course's own floor is deeper.
  KcolRide ride;
  // The deepest of the contacts that KCOL_CHECK_SEPARATE_SOFT_WALLS set aside.
  KcolDeepest soft_wall;
  // Their push, which is no part of `push`.
  KcolVec3 soft_push;
} KcolCollision;

// The least and the greatest of some pushes on each axis, both starting from 0. Their sum is the game's push.
typedef struct {
  KcolVec3 min;
  KcolVec3 max;
} KcolPushBox;

// One contact in the log.
typedef struct {
  uint16_t attribute;
  float depth;
} KcolLogEntry;

// Where an entry of the log came from.
typedef struct {
  // The prism's index in its mesh, or -1 if kcol_course_log_push added the entry.
  int32_t prism;
  // The object's index, or -1 if it came from no object.
  int32_t object;
} KcolOrigin;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.2.0".
const char *kcol_version(void);

// The message of this thread's latest failure, in UTF-8, or "" if there was none. It lasts until the next failure.
const char *kcol_last_error(void);

// Opens a KCL, an archive that holds one, an OBJ or a glTF. On failure `*mesh` is null.
//
// A path such as "track.szs/name.kcl" chooses a file in an archive. On Windows the path is in UTF-8.
KcolStatus kcol_mesh_open(const char *path, KcolMesh **mesh);

// Decodes the `size` bytes of any file that kcol_mesh_open takes. On failure `*mesh` is null.
KcolStatus kcol_mesh_from_bytes(const void *bytes, size_t size, KcolMesh **mesh);

// Frees a mesh.
void kcol_mesh_free(KcolMesh *mesh);

// As kcol_mesh_open, for the game's rules. A model is first built into a KCL.
KcolStatus kcol_game_mesh_open(const char *path, KcolGameMesh **mesh);

// As kcol_mesh_from_bytes, for the game's rules.
KcolStatus kcol_game_mesh_from_bytes(const void *bytes, size_t size, KcolGameMesh **mesh);

// Frees a handle to a mesh. Any course that uses the mesh keeps it alive.
void kcol_game_mesh_free(KcolGameMesh *mesh);

// Writes the first hit of each of `count` casts to `hits`, which has room for `count`. Many at once are faster.
KcolStatus kcol_mesh_cast(const KcolMesh *mesh, const KcolCast *casts, size_t count, KcolHit *hits);

// Finds what each of `count` spheres touches, in order of query and then of prism. Many at once are faster.
//
// `*total` gets the number of contacts. If that is more than `capacity`, only the first `capacity` are written.
KcolStatus kcol_mesh_contacts(const KcolMesh *mesh,
                              const KcolQuery *queries,
                              size_t count,
                              KcolContact *contacts,
                              size_t capacity,
                              size_t *total);

// As kcol_mesh_contacts, under the game's rules. Each sphere's contacts are in the game's order.
KcolStatus kcol_game_mesh_contacts(const KcolGameMesh *mesh,
                                   const KcolQuery *queries,
                                   size_t count,
                                   KcolContact *contacts,
                                   size_t capacity,
                                   size_t *total);

// Moves each of `count` spheres to the nearest place where it overlaps nothing solid. `slides` has room for `count`.
KcolStatus kcol_mesh_push_out(const KcolMesh *mesh, const KcolSphere *spheres, size_t count, KcolSlide *slides);

// Writes the triangles of the first `capacity` prisms, in order. `*total` is the number of prisms, even if they do not
// all fit.
KcolStatus kcol_mesh_triangles(const KcolMesh *mesh, KcolTriangle *triangles, size_t capacity, size_t *total);

// As kcol_mesh_triangles, for a mesh under the game's rules.
KcolStatus kcol_game_mesh_triangles(const KcolGameMesh *mesh, KcolTriangle *triangles, size_t capacity, size_t *total);

// Makes a course with no objects, an empty cache and an empty log. On failure `*course` is null.
KcolStatus kcol_course_new(const KcolGameMesh *mesh, KcolCourse **course);

// Makes a course in the same state as `source`. They share only their meshes. On failure `*course` is null.
KcolStatus kcol_course_clone(const KcolCourse *source, KcolCourse **course);

// Puts `course` in the same state as `source`. It reuses its memory, so a search can fork without allocating.
KcolStatus kcol_course_copy(KcolCourse *course, const KcolCourse *source);

// Frees a course.
void kcol_course_free(KcolCourse *course);

// Gives the size of a course's state in bytes, which changes only when an object or a mesh is added.
KcolStatus kcol_course_state_size(const KcolCourse *course, size_t *size);

// Writes all that a course remembers, but for its meshes. `size` is what kcol_course_state_size gives.
//
// The bytes hold no pointer, need no alignment, and are the same on every machine. On failure they are left as they
// were.
KcolStatus kcol_course_save_state(const KcolCourse *course, void *bytes, size_t size);

// Takes up the `size` bytes that kcol_course_save_state wrote. On failure the course is left as it was.
//
// The course must have been given the same meshes in the same order, at any poses.
KcolStatus kcol_course_load_state(KcolCourse *course, const void *bytes, size_t size);

// Begins a frame, in which each object can take up one new pose. This forgets which objects were nearby, and keeps the
// caches and the log.
KcolStatus kcol_course_begin_frame(KcolCourse *course);

// Begins a frame in which the race's timer stands still, as it does during the introduction. An object that a check has
// reached since the timer last advanced takes up no new pose.
KcolStatus kcol_course_begin_paused_frame(KcolCourse *course);

// Fills the course's cache, and those of the objects near `bound`, with the prisms in `mask` that `bound` overlaps.
KcolStatus kcol_course_fill_caches(KcolCourse *course, KcolSphere bound, uint32_t mask);

// Gives the number of prisms in the course's own cache.
KcolStatus kcol_course_cached_prism_count(const KcolCourse *course, size_t *count);

// Adds an object with no velocity, and gives its index. Objects count from 0. The scale is not in the matrix.
//
// It will only ever be found within a square around this pose, so `margin` must allow for all its travel.
KcolStatus kcol_course_add_object(KcolCourse *course,
                                  const KcolGameMesh *mesh,
                                  const KcolMatrix *matrix,
                                  float scale,
                                  float margin,
                                  size_t *index);

// Moves an object. The velocity counts at once, but the matrix and scale wait until a check reaches the object.
//
// If a check has reached it already, they wait for the next frame.
KcolStatus kcol_course_move_object(KcolCourse *course,
                                   size_t index,
                                   const KcolMatrix *matrix,
                                   float scale,
                                   KcolVec3 velocity);

// Switches an object on or off. One that is off is found by no search, but stays in the list of one already made.
KcolStatus kcol_course_set_object_enabled(KcolCourse *course, size_t index, int enabled);

// Gives an object a further mesh to switch to, and gives its index among that object's. The first is 0.
//
// Each mesh has its own cache and its own pose, which is this one until it takes up the object's.
KcolStatus kcol_course_add_object_mesh(KcolCourse *course,
                                       size_t index,
                                       const KcolGameMesh *mesh,
                                       const KcolMatrix *matrix,
                                       float scale,
                                       size_t *mesh_index);

// Switches an object to one of its meshes, at once. That mesh keeps the cache and the pose that it last had, and takes
// up the object's pose as after a move.
KcolStatus kcol_course_use_object_mesh(KcolCourse *course, size_t index, size_t mesh_index);

// Describes an object.
KcolStatus kcol_course_object_info(const KcolCourse *course, size_t index, KcolObjectInfo *info);

// Replaces a matrix with its inverse, with the game's rounding. One that has none is left as it is, with an error.
KcolStatus kcol_matrix_invert(KcolMatrix *matrix);

// Tries a sphere against the course and then the nearby objects, as the game does.
KcolStatus kcol_course_check(KcolCourse *course, const KcolCheck *check, KcolCollision *collision);

// As kcol_course_check, and gives the two parts of the push and of the soft push. A simulator needs them to merge an
// object of its own into the check.
KcolStatus kcol_course_check_with_boxes(KcolCourse *course,
                                        const KcolCheck *check,
                                        KcolCollision *collision,
                                        KcolPushBox *push_box,
                                        KcolPushBox *soft_push_box);

// Gives the contacts of the latest logged check, of which there are at most 64. They last until the course changes.
KcolStatus kcol_course_log(const KcolCourse *course, const KcolLogEntry **entries, size_t *count);

// Gives the index of the log's deepest entry with a type in `mask`, or -1 if there is none. The first wins a tie.
KcolStatus kcol_course_log_deepest(const KcolCourse *course, uint32_t mask, int32_t *index);

// Gives the prism and the object that an entry came from.
KcolStatus kcol_course_log_origin(const KcolCourse *course, size_t index, KcolOrigin *origin);

// Adds an entry of the simulator's own. If the log is full, this overwrites the last.
KcolStatus kcol_course_log_push(KcolCourse *course, KcolLogEntry entry);

// Replaces an entry, which keeps its origin.
KcolStatus kcol_course_log_set(KcolCourse *course, size_t index, KcolLogEntry entry);

// Empties the log.
KcolStatus kcol_course_log_clear(KcolCourse *course);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* KCOL_H */
