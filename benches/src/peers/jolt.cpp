// Jolt's mesh shape, which its C interface does not offer. See jolt.rs.
//
// The queries go straight to the shape, past the physics system and its broad phase.

#include <Jolt/Jolt.h>

#include <Jolt/Geometry/Plane.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollideSphereVsTriangles.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

#include <vector>

using namespace JPH;

namespace {

// As kcol lays it out.
struct Ball {
    Float3 center;
    float radius;
};

struct Face {
    Vec3 a, b, c;
    Plane plane;
};

struct Counter final : CollideShapeCollector {
    size_t count = 0;

    void AddHit(const CollideShapeResult &) override { ++count; }
};

// Skips Jolt's correction of normals at inner edges, which changes no count.
template <class Settings> Settings plain() {
    Settings settings;
    settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
    return settings;
}

// Replaces `faces` with those whose boxes meet `bounds`. Jolt hands over whole leaves.
void gather(const Shape &mesh, const AABox &bounds, std::vector<Face> &faces) {
    constexpr int capacity = Shape::cGetTrianglesMinTrianglesRequested;
    Float3 corners[capacity][3];
    Shape::GetTrianglesContext context;
    mesh.GetTrianglesStart(context, bounds, Vec3::sZero(), Quat::sIdentity(), Vec3::sReplicate(1.0f));
    faces.clear();
    while (const int count = mesh.GetTrianglesNext(context, capacity, corners[0])) {
        for (int index = 0; index < count; ++index) {
            const Vec3 a(corners[index][0]), b(corners[index][1]), c(corners[index][2]);
            if (bounds.Overlaps(AABox(Vec3::sMin(a, Vec3::sMin(b, c)), Vec3::sMax(a, Vec3::sMax(b, c)))))
                faces.push_back({a, b, c, Plane::sFromPointsCCW(a, b, c)});
        }
    }
}

} // namespace

// Returns null if Jolt refuses the triangles.
extern "C" const Shape *kcol_jolt_new(const Float3 (*triangles)[3], size_t count) {
    TriangleList list;
    for (size_t index = 0; index < count; ++index)
        list.emplace_back(triangles[index][0], triangles[index][1], triangles[index][2]);
    MeshShapeSettings settings(list);
    settings.mMaxTrianglesPerLeaf = 4;
    const Shape::ShapeResult result = settings.Create();
    if (!result.IsValid())
        return nullptr;
    result.Get()->AddRef();
    return result.Get();
}

extern "C" void kcol_jolt_free(const Shape *mesh) { mesh->Release(); }

extern "C" size_t kcol_jolt_contacts(const Shape *mesh, const Ball *ball) {
    const SphereShape shape(ball->radius);
    const Vec3 unscaled = Vec3::sReplicate(1.0f);
    Counter counter;
    CollisionDispatch::sCollideShapeVsShape(&shape, mesh, unscaled, unscaled, Mat44::sTranslation(Vec3(ball->center)),
                                            Mat44::sIdentity(), {}, {}, plain<CollideShapeSettings>(), counter);
    return counter.count;
}

// One traversal serves the kart. Each triangle's plane is tried before Jolt's own test.
extern "C" size_t kcol_jolt_kart_contacts(const Shape *mesh, const Ball *balls, size_t count) {
    AABox bounds;
    for (const Ball *ball = balls; ball < balls + count; ++ball)
        bounds.Encapsulate(AABox(Vec3(ball->center), ball->radius));
    static thread_local std::vector<Face> faces;
    gather(*mesh, bounds, faces);

    const Vec3 unscaled = Vec3::sReplicate(1.0f);
    const auto settings = plain<CollideShapeSettings>();
    Counter counter;
    for (const Face &face : faces) {
        for (const Ball *ball = balls; ball < balls + count; ++ball) {
            const Vec3 center(ball->center);
            const float above = face.plane.SignedDistance(center);
            if (above < 0.0f || above >= ball->radius)
                continue;
            const SphereShape shape(ball->radius);
            const Mat44 place = Mat44::sTranslation(center);
            CollideSphereVsTriangles(&shape, unscaled, unscaled, place, Mat44::sIdentity(), {}, settings, counter)
                .Collide(face.a, face.b, face.c, 0b111, {});
        }
    }
    return counter.count;
}

// Returns the fraction of the first hit, or -1.
extern "C" float kcol_jolt_sweep(const Shape *mesh, const Ball *ball, const Float3 *step) {
    const SphereShape shape(ball->radius);
    const Vec3 unscaled = Vec3::sReplicate(1.0f), start(ball->center);
    const ShapeCast cast(&shape, unscaled, Mat44::sTranslation(start), Vec3(*step), AABox(start, ball->radius));
    const auto settings = plain<ShapeCastSettings>();
    ClosestHitCollisionCollector<CastShapeCollector> first;
    CollisionDispatch::sCastShapeVsShapeLocalSpace(cast, settings, mesh, unscaled, {}, Mat44::sIdentity(), {}, {},
                                                   first);
    return first.HadHit() ? first.mHit.mFraction : -1.0f;
}
