// Jolt's mesh shape, which its C interface does not offer. See jolt.rs.
//
// The queries go straight to the shape, past the physics system and its broad phase.

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

using namespace JPH;

namespace {

struct Counter final : CollideShapeCollector {
    size_t count = 0;

    void AddHit(const CollideShapeResult &) override { ++count; }
};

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

extern "C" size_t kcol_jolt_contacts(const Shape *mesh, const Float3 *center, float radius) {
    const SphereShape ball(radius);
    const Vec3 unscaled = Vec3::sReplicate(1.0f);
    CollideShapeSettings settings;
    // This skips Jolt's correction of normals at inner edges, which changes no count.
    settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
    Counter counter;
    CollisionDispatch::sCollideShapeVsShape(&ball, mesh, unscaled, unscaled, Mat44::sTranslation(Vec3(*center)),
                                            Mat44::sIdentity(), {}, {}, settings, counter);
    return counter.count;
}

// Returns the fraction of the first hit, or -1.
extern "C" float kcol_jolt_sweep(const Shape *mesh, const Float3 *from, const Float3 *step, float radius) {
    const SphereShape ball(radius);
    const Vec3 unscaled = Vec3::sReplicate(1.0f), start(*from);
    const ShapeCast cast(&ball, unscaled, Mat44::sTranslation(start), Vec3(*step), AABox(start, radius));
    ShapeCastSettings settings;
    settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
    ClosestHitCollisionCollector<CastShapeCollector> first;
    CollisionDispatch::sCastShapeVsShapeLocalSpace(cast, settings, mesh, unscaled, {}, Mat44::sIdentity(), {}, {}, first);
    return first.HadHit() ? first.mHit.mFraction : -1.0f;
}
