//! What moves a glTF's vertices besides its nodes, and the extensions that stand in the way.

use base64::prelude::*;
use kcol_core::Vec3;
use serde_json::{Value, json};

use crate::assert_says;
use crate::gltf::read_with;

const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::Z, Vec3::X];

/// The triangles of `document`, whose accessor 0 is [`TRIANGLE`] and whose later ones are `arrays`.
fn placed(mut document: Value, arrays: &[(&str, usize, &[f32])]) -> Vec<[Vec3; 3]> {
    let positions = TRIANGLE.map(|corner| corner.to_array());
    let mut buffers = Vec::new();
    let mut views = Vec::new();
    let mut accessors = Vec::new();
    for (index, (kind, count, numbers)) in [("VEC3", 3, positions.as_flattened())].iter().chain(arrays).enumerate() {
        let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        buffers.push(
            json!({ "byteLength": bytes.len(), "uri": format!("data:;base64,{}", BASE64_STANDARD.encode(&bytes)) }),
        );
        views.push(json!({ "buffer": index, "byteLength": bytes.len() }));
        accessors.push(json!({ "bufferView": index, "componentType": 5126, "type": kind, "count": count }));
    }
    document["asset"] = json!({ "version": "2.0" });
    document["buffers"] = buffers.into();
    document["bufferViews"] = views.into();
    document["accessors"] = accessors.into();
    kcol_format::gltf::read(document.to_string().as_bytes(), |_, _| Err(String::new())).unwrap().corners
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_not_its_node() {
    let document = json!({
        "scenes": [{ "nodes": [0] }],
        "nodes": [
            { "mesh": 0, "skin": 0, "translation": [7, 7, 7] },
            { "scale": [100, 100, 100], "children": [2, 3] }, {}, { "translation": [0, 4, 0] },
        ],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2 } }] }],
        "skins": [{ "joints": [2, 3], "inverseBindMatrices": 3 }],
    });
    let joints = [0.0, 1.0, 9.0, 9.0].repeat(3);
    let weights = [[1.0, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]];
    let binds = [0.0, -2.0].map(|y| [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, y, 0.0, 1.0]);
    let arrays = [("VEC4", 3, &joints[..]), ("VEC4", 3, weights.as_flattened()), ("MAT4", 2, binds.as_flattened())];
    assert_eq!(placed(document, &arrays), [[Vec3::ZERO, Vec3::new(0.0, 100.0, 100.0), Vec3::new(100.0, 200.0, 0.0)]]);
}

#[test]
fn morph_targets_apply_with_the_weights_of_the_node_or_else_the_mesh() {
    let primitive = json!({ "attributes": { "POSITION": 0 }, "targets": [{ "POSITION": 1 }, { "POSITION": 99 }] });
    let document = json!({
        "nodes": [{ "mesh": 0 }, { "mesh": 0, "weights": [1, 0] }],
        "meshes": [{ "primitives": [primitive], "weights": [0.5, 0] }],
    });
    let raised = [3.0, 6.0].map(|height| TRIANGLE.map(|corner| corner + Vec3::Y * height));
    assert_eq!(placed(document, &[("VEC3", 3, &[0.0, 6.0, 0.0].repeat(3))]), raised);
}

#[test]
fn instances_are_placed_within_their_node() {
    let instancing = json!({ "attributes": { "TRANSLATION": 1, "ROTATION": 2, "SCALE": 3 } });
    let document = json!({
        "extensionsRequired": ["EXT_mesh_gpu_instancing"],
        "nodes": [{ "mesh": 0, "scale": [2, 2, 2], "extensions": { "EXT_mesh_gpu_instancing": instancing } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
    });
    let arrays = [
        ("VEC3", 2, &[0.0, 5.0, 0.0, 0.0, 0.0, 0.0][..]),
        ("VEC4", 2, &[0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]),
        ("VEC3", 2, &[1.0, 1.0, 1.0, -1.0, 1.0, 1.0]),
    ];
    let turned = TRIANGLE.map(|corner| Vec3::Y * 10.0 - corner * 2.0);
    assert_eq!(placed(document, &arrays), [turned, [Vec3::ZERO, Vec3::X * -2.0, Vec3::Z * 2.0]]);
}

#[test]
fn compression_is_refused_only_where_there_is_no_plain_data() {
    let draco = ("/meshes/0/primitives/0/extensions", json!({ "KHR_draco_mesh_compression": {} }));
    let meshopt = ("/bufferViews/0/extensions", json!({ "EXT_meshopt_compression": {} }));
    let required =
        ("/extensionsRequired", json!(["KHR_texture_basisu", "KHR_materials_unlit", "EXT_meshopt_compression"]));
    assert_eq!(read_with(&[draco.clone(), meshopt.clone(), required]).unwrap(), read_with(&[]).unwrap());
    assert_says(read_with(&[draco, ("/accessors/0/bufferView", json!(null))]), &["KHR_draco_mesh_compression"]);
    assert_says(read_with(&[meshopt, ("/buffers/0/uri", json!(null))]), &["EXT_meshopt_compression"]);
}

#[test]
fn a_part_has_the_names_of_its_mesh_and_its_parents() {
    let model =
        read_with(&[("/nodes", json!([{ "name": "walls", "children": [1] }, { "name": "a", "mesh": 0 }]))]).unwrap();
    let chain = std::iter::successors(model.parts[0].parent, |&at| model.parents[at as usize].parent);
    assert_eq!(chain.map(|at| &model.parents[at as usize].name).collect::<Vec<_>>(), ["square", "walls"]);
}
