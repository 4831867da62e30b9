//! glTF and GLB.

use base64::prelude::*;
use kcol_core::Vec3;
use kcol_format::gltf::{self, GltfError};
use kcol_format::named::NamedTriangles;
use serde_json::{Value, json};

use crate::assert_says;

/// A unit square, in the order of a strip that faces up.
const SQUARE: [Vec3; 4] = [Vec3::ZERO, Vec3::Z, Vec3::X, Vec3::new(1.0, 0.0, 1.0)];

/// The square's corners, 16 bytes apart, and then four indices.
fn buffer() -> Vec<u8> {
    let corners = SQUARE.iter().flat_map(|corner| corner.extend(9.0).to_array()).flat_map(f32::to_le_bytes);
    corners.chain([0u16, 1, 3, 2].into_iter().flat_map(u16::to_le_bytes)).collect()
}

fn document() -> Value {
    json!({
        "asset": { "version": "2.0" },
        "scene": 1,
        "scenes": [{}, { "nodes": [0] }],
        "nodes": [{ "name": "track", "mesh": 0 }],
        "meshes": [{ "name": "square", "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1, "material": 0 }] }],
        "materials": [{ "name": "road_F0060", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        "images": [{ "uri": "absent.png" }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 1, "componentType": 5123, "count": 4, "type": "SCALAR" },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 64, "byteStride": 16 },
            { "buffer": 0, "byteOffset": 64, "byteLength": 8 },
        ],
        "buffers": [{ "byteLength": 72, "uri": "my%20data.bin" }],
    })
}

pub fn glb() -> Vec<u8> {
    let mut document = document();
    document["buffers"] = json!([{ "byteLength": 72 }]);
    let json = document.to_string().into_bytes();
    let size = |size: usize| (size as u32).to_le_bytes();
    [b"glTF", &size(2), &size(json.len() + 100), &size(json.len()), b"JSON", &json[..], &size(72), b"BIN\0", &buffer()]
        .concat()
}

fn read_bytes(bytes: &[u8]) -> Result<NamedTriangles, GltfError> {
    gltf::read(bytes, |path, _| if path == "my data.bin" { Ok(buffer()) } else { Err("no such file".into()) })
}

/// Reads [`document`] with the member at each JSON pointer set.
pub fn read_with(changes: &[(&str, Value)]) -> Result<NamedTriangles, GltfError> {
    let mut document = document();
    for (pointer, value) in changes {
        let (parent, member) = pointer.rsplit_once('/').unwrap();
        document.pointer_mut(parent).unwrap()[member] = value.clone();
    }
    read_bytes(document.to_string().as_bytes())
}

fn triangles<const N: usize>(indices: [[usize; 3]; N]) -> [[Vec3; 3]; N] {
    indices.map(|triangle| triangle.map(|corner| SQUARE[corner]))
}

#[test]
fn a_buffer_may_be_a_file_a_data_uri_or_a_chunk() {
    let model = read_with(&[]).unwrap();
    assert_eq!(model.corners, triangles([[0, 1, 3]]));
    assert_eq!([&model.parts[0].group, &model.parts[0].material], ["track", "road_F0060"]);
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(buffer()));
    assert_eq!(read_with(&[("/buffers/0/uri", json!(uri))]).as_ref(), Ok(&model));
    assert_eq!(read_bytes(&glb()), Ok(model));
}

#[test]
fn strips_and_fans_keep_one_winding() {
    let with = |primitive| read_with(&[("/meshes/0/primitives", json!([primitive]))]).map(|model| model.corners);
    assert_eq!(with(json!({ "attributes": { "POSITION": 0 }, "mode": 5 })).unwrap(), triangles([[0, 1, 2], [1, 3, 2]]));
    let fan = with(json!({ "attributes": { "POSITION": 0 }, "indices": 1, "mode": 6 }));
    assert_eq!(fan.unwrap(), triangles([[1, 3, 0], [3, 2, 0]]));
    assert_eq!(with(json!({ "attributes": { "POSITION": 0 }, "mode": 1 })), Err(GltfError::NoTriangles));
}

#[test]
fn nodes_place_their_meshes_and_a_mirror_keeps_the_front() {
    let nodes = json!([
        { "children": [1, 2], "translation": [0, 5, 0], "scale": [2, 2, 2] },
        { "mesh": 0, "rotation": [0, 1, 0, 0] },
        { "mesh": 0, "name": "mirrored", "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1] },
        { "mesh": 0, "name": "in no scene" },
    ]);
    let model = read_with(&[("/nodes", nodes)]).unwrap();
    let at = |x, z| Vec3::new(x, 5.0, z);
    assert_eq!(
        model.corners,
        [[at(0.0, 0.0), at(0.0, -2.0), at(-2.0, -2.0)], [at(20.0, 0.0), at(18.0, 2.0), at(20.0, 2.0)]]
    );
    assert_eq!(model.parts.iter().map(|part| &part.group).collect::<Vec<_>>(), ["square", "mirrored"]);
}

#[test]
fn sparse_and_quantised_positions_are_read() {
    let indices = json!({ "bufferView": 1, "byteOffset": 4, "componentType": 5123 });
    let sparse = json!({ "count": 1, "indices": indices, "values": { "bufferView": 0, "byteOffset": 32 } });
    assert_eq!(read_with(&[("/accessors/0/sparse", sparse)]).unwrap().corners, triangles([[0, 1, 2]]));

    let bytes = json!({ "bufferView": 1, "byteOffset": 2, "componentType": 5121, "normalized": true, "count": 2, "type": "VEC3" });
    let indices = json!({ "bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR" });
    let model = read_with(&[("/accessors", json!([bytes, indices]))]).unwrap();
    assert_eq!(model.corners[0][1..], [Vec3::new(1.0, 0.0, 3.0) / 255.0, Vec3::new(0.0, 2.0, 0.0) / 255.0]);
}

#[test]
fn an_integer_may_be_written_with_a_decimal_point() {
    let changes =
        [("/scene", json!(1.0)), ("/accessors/0/count", json!(4.0)), ("/accessors/0/componentType", json!(5126.0))];
    assert_eq!(read_with(&changes).unwrap(), read_with(&[]).unwrap());
}

#[test]
fn what_the_triangles_do_not_depend_on_is_not_read() {
    let mut document = document();
    let mut append = |array: &str, element| document[array].as_array_mut().unwrap().push(element);
    append("buffers", json!({ "byteLength": 1u64 << 40, "uri": "absent.bin" }));
    append("meshes", json!({ "primitives": [{ "attributes": { "POSITION": 99 } }] }));
    for array in ["accessors", "bufferViews", "materials", "nodes", "scenes"] {
        append(array, json!("invalid"));
    }
    document["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = json!("invalid");
    document["accessors"][0]["min"] = json!("invalid");
    assert_eq!(read_bytes(document.to_string().as_bytes()).unwrap(), read_with(&[]).unwrap());
}

#[test]
fn a_missing_material_leaves_its_triangles_unnamed() {
    let model = read_with(&[("/materials", json!([]))]).unwrap();
    assert_eq!((model.corners.len(), model.parts[0].material.as_str()), (1, ""));
}

#[test]
fn a_bad_document_is_named_with_its_cause() {
    let endless = json!([{ "componentType": 5126, "count": 4, "type": "VEC3" }, { "componentType": 5125, "count": 4e9 as u32, "type": "SCALAR" }]);
    let cases = [
        ("/nodes/0/children", json!([0]), "nodes[0] has more than one parent"),
        ("/nodes/0/mesh", json!(3), "nodes[0].mesh refers to meshes[3], which does not exist"),
        ("/nodes/0/scale", json!([1e39, 1, 1]), "not finite"),
        ("/accessors/0/count", json!(5), "accessors[0] runs past the end"),
        ("/accessors/0/count", json!(3), "index past its last vertex"),
        ("/accessors/1/componentType", json!(5126), "accessors[1] has the wrong type"),
        ("/accessors", endless, "33554432 triangles"),
        ("/buffers/0/uri", json!("other.bin"), "`other.bin` cannot be read: no such file"),
        ("/buffers/0/uri", json!("/my data.bin"), "only a relative path"),
        ("/buffers/0/byteLength", json!(1u64 << 40), "2047 MiB"),
        ("/extensionsRequired", json!(["EXT_unknown"]), "EXT_unknown"),
        ("/accessors/0/bufferView", json!(null), "no plain positions"),
        ("/asset/version", json!("1.0"), "not glTF 2.0"),
        ("/nodes", json!({}), "nodes is not an array"),
        ("/nodes/0/mesh", json!(0.5), "nodes[0].mesh is not an integer"),
        ("/nodes/0/scale", json!([1, "2", 3]), "nodes[0].scale[1] is not a number"),
        ("/nodes/0/rotation", json!([0, 0, 1]), "nodes[0].rotation does not have 4 numbers"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(-1), "meshes[0].primitives[0].attributes.POSITION is not"),
        ("/accessors/0/count", json!(null), "accessors[0] has no `count`"),
        ("/accessors/0/byteOffset", json!(1e300), "accessors[0] runs past the end"),
        ("/bufferViews/0/byteLength", json!(73), "bufferViews[0] runs past the end"),
    ];
    cases.into_iter().for_each(|(pointer, value, cause)| assert_says(read_with(&[(pointer, value)]), &[cause]));
    assert_says(read_bytes(&glb()[..100]), &["byte 0xc", "cut short"]);
}

#[test]
fn a_later_version_is_read_only_if_it_needs_no_more_than_2_0() {
    let read = |version: &str, needed| read_with(&[("/asset", json!({ "version": version, "minVersion": needed }))]);
    assert!(read("2.1", json!(null)).is_ok() && read("2.1", json!("2.0")).is_ok());
    for needed in [json!("3.0"), json!("2.1"), json!(3), json!("next")] {
        assert_says(read("2.0", needed), &["not glTF 2.0", "asset.minVersion"]);
    }
    assert_says(read("3.0", json!(null)), &["version 3.0"]);
}
