//! Spheres, rays, sweeps and sliding against a mesh.

mod cast_options;
mod casts;
mod contacts;
mod defaults;
mod exact;
mod game;
mod meshes;
mod nearest;
mod rays;
mod references;
mod settings;
mod slide;
mod watertight;
