"""Checking, choosing a finding, and marking one as intended."""

from pathlib import Path
from typing import Any

import bmesh
import pytest

from support import CLIFF, add, blender, check, choose, floor, new_collection, report, settings, write_track

ROAD = "road_F0000"


def selected_faces(target: Any) -> list[int]:
    return [face.index for face in bmesh.from_edit_mesh(target.data).faces if face.select and not face.hide]


def view() -> Any:
    areas = blender.context.window_manager.windows[0].screen.areas
    return next(area for area in areas if area.type == "VIEW_3D").spaces.active.region_3d


def add_sunken_road(into: Any = None) -> Any:
    """Add three squares, of which the second is below zero."""
    return add("Road", (floor(), ROAD), (floor(100, -5), ROAD), (floor(200), ROAD), into=into)


def test_a_finding_has_its_object_and_a_cure_in_blenders_words() -> None:
    add_sunken_road()
    assert check()[0] == "below_zero"
    place = choose("below_zero")
    assert (place.objects, place.count, place.is_error) == ("Road", 2, False)
    assert place.cure.startswith("Raise the whole course")
    assert "kcol" not in place.cure
    assert "there is no KMP" in report().check_notes


def test_bean_corners_are_listed_only_if_a_build_would_keep_them() -> None:
    add("Road", (floor(), ROAD), (CLIFF, "cliff_F000C"))
    assert check() == ["open_rim"]
    assert "Build" in choose("bean_corner").cure
    settings().bean_corners = "keep"
    assert check() == ["bean_corner", "open_rim"]


def test_choosing_a_finding_selects_its_faces_and_looks_at_them() -> None:
    road = add_sunken_road()
    other = add("Other", (floor(300), ROAD))
    other.select_set(True)
    check()
    assert not choose("below_zero").is_stale
    assert blender.context.selected_objects == [road]
    assert selected_faces(road) == [1]
    assert tuple(view().view_location) == pytest.approx((120, -20, -5), abs=1)
    assert 30 < view().view_distance < 100
    assert not [name for name in road.data.attributes.keys() if "kcol" in name]  # noqa: SIM118


@pytest.mark.parametrize("kind", ["MIRROR", "ARRAY", "SUBSURF", "TRIANGULATE", "SOLIDIFY"])
def test_the_faces_are_found_under_a_modifier(kind: str) -> None:
    road = add_sunken_road()
    road.modifiers.new(kind, kind)
    road.scale.y = -1
    check()
    assert not choose("below_zero").is_stale
    assert selected_faces(road) == [1]


def test_a_fault_in_only_a_copy_leads_to_its_original_and_the_view_to_the_copy() -> None:
    road = add("Road", (floor(z=90), ROAD), (floor(100), ROAD))
    array = road.modifiers.new("Array", "ARRAY")
    array.use_relative_offset, array.use_constant_offset = False, True
    array.constant_offset_displace = (0, 500, -20)
    check()
    choose("below_zero")
    assert selected_faces(road) == [1]
    assert tuple(view().view_location) == pytest.approx((120, 480, -10), abs=1)


def test_a_hidden_object_and_its_hidden_faces_are_revealed() -> None:
    add("Other", (floor(300), ROAD))
    inner = new_collection("Inner", settings().collection)
    road = add_sunken_road(inner)
    road.data.polygons[1].hide = True
    road.hide_set(True)
    road.hide_viewport = road.hide_select = inner.hide_viewport = True
    blender.context.view_layer.layer_collection.children["Collision"].children["Inner"].exclude = True
    check()
    choose("below_zero")
    assert road.visible_get()
    assert selected_faces(road) == [1]


def test_an_edit_since_the_check_never_selects_the_wrong_face() -> None:
    road = add_sunken_road()
    check()
    choose("below_zero")
    edited = bmesh.from_edit_mesh(road.data)
    bmesh.ops.delete(edited, geom=[next(iter(edited.faces))], context="FACES")
    assert not choose("below_zero").is_stale
    assert selected_faces(road) == [0]

    blender.ops.mesh.delete(type="FACE")
    assert choose("below_zero").is_stale
    assert not any(polygon.select for polygon in road.data.polygons)
    blender.data.objects.remove(road)
    assert choose("below_zero").is_stale


def test_an_instance_is_selected_as_an_object() -> None:
    parts = blender.data.collections.new("Parts")
    add_sunken_road(parts)
    instance = blender.data.objects.new("Instance", None)
    instance.instance_type, instance.instance_collection = "COLLECTION", parts
    settings().collection.objects.link(instance)
    check()
    assert not choose("below_zero").is_stale
    assert (blender.context.mode, blender.context.selected_objects) == ("OBJECT", [instance])


def test_a_fault_of_the_tracks_kmp_is_looked_at_and_selects_nothing(tmp_path: Path) -> None:
    add("Road", (floor(), ROAD))
    write_track(tmp_path, respawn=7)
    assert check()[0] == "missing_target"
    assert report().check_notes == ""
    place = choose("missing_target")
    assert (place.is_error, place.faces, blender.context.selected_objects) == (True, {}, [])
    assert tuple(view().view_location)[:2] == pytest.approx((20, -20), abs=1)


def test_a_mark_outlives_checks_and_saving_until_it_is_taken_away(tmp_path: Path) -> None:
    add_sunken_road()
    check()
    choose("below_zero")
    blender.ops.kcol.toggle_intended()
    assert not report().chosen.needs_attention
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
    assert "below_zero" not in check()
    assert choose("below_zero").is_intended
    blender.ops.kcol.toggle_intended()
    assert "below_zero" in check()


def test_a_mark_on_a_mended_place_is_pointed_out_and_can_be_removed() -> None:
    road = add_sunken_road()
    check()
    choose("below_zero")
    blender.ops.kcol.toggle_intended()
    road.location.z = 50
    check()
    assert "is at no finding" in report().check_notes
    blender.ops.kcol.remove_mark(index=0)
    check()
    assert "is at no finding" not in report().check_notes


def test_the_faces_are_found_in_instances_that_geometry_nodes_make() -> None:
    road = add_sunken_road()
    tree = blender.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    first, middle, last = map(tree.nodes.new, ("NodeGroupInput", "GeometryNodeGeometryToInstance", "NodeGroupOutput"))
    tree.links.new(first.outputs[0], middle.inputs[0])
    tree.links.new(middle.outputs[0], last.inputs[0])
    road.modifiers.new("Nodes", "NODES").node_group = tree
    assert check()[0] == "below_zero"
    assert not choose("below_zero").is_stale
    assert selected_faces(road) == [1]


def test_objects_that_share_a_mesh_and_a_place_are_both_selected() -> None:
    road = add_sunken_road()
    twin = road.copy()
    twin.location.y = 40
    settings().collection.objects.link(twin)
    check()
    assert choose("below_zero").objects == "Road, Road.001"
    assert set(blender.context.selected_objects) == {road, twin}
    assert selected_faces(road) == [1]


def test_an_object_that_is_linked_from_another_file_is_selected_as_an_object(tmp_path: Path) -> None:
    library = str(tmp_path / "library.blend")
    road = add_sunken_road()
    road.hide_viewport = True
    blender.data.libraries.write(library, {road})
    blender.data.objects.remove(road)
    with blender.data.libraries.load(library, link=True) as (_, linked):
        linked.objects = ["Road"]
    settings().collection.objects.link(linked.objects[0])
    check()
    assert not choose("below_zero").is_stale
    assert (blender.context.mode, blender.context.selected_objects) == ("OBJECT", linked.objects)


def test_another_game_is_not_checked_for_play_whatever_its_names() -> None:
    settings().game = "3ds"
    add("Road", (floor(z=-5), "road_F0000"))
    add("Line", ([(0, 0, 0), (1, 0, 0), (2, 0, 0), (3, 0, 0)], "road_F0000"))
    check()
    assert {place.kind for place in report().places} == {"degenerate"}
    assert choose("degenerate").objects == "Line"


def test_a_finding_joins_the_local_view() -> None:
    road = add("Road", (floor(z=-5), "road_F0000"))
    add("Other", (floor(40), "road_F0000")).select_set(True)
    area = next(area for area in blender.context.window.screen.areas if area.type == "VIEW_3D")
    with blender.context.temp_override(area=area, region=area.regions[-1]):
        blender.ops.view3d.localview()
        check()
        assert not road.visible_get(viewport=area.spaces.active)
        choose("below_zero")
    assert road.visible_get(viewport=area.spaces.active)
