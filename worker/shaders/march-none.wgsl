// A cell with no volume in it.

fn startMarch(ray: Ray, depths: vec2f) {}

fn marchTo(depth: f32) {}
