struct View {
    clip_from_world: mat4x4f,
    clip_from_screen: mat4x4f,
    // The eye, and the time.
    eye: vec4f,
}

@group(0) @binding(0) var<uniform> view: View;

const SKY = vec3(0.35, 0.52, 0.8);
const SUN = vec3(0.48, 0.8, 0.36);
const AROUND = 96u;
const ACROSS = 32u;
const TAU = 6.2831853;

// A corner of the two triangles of a unit square.
fn corner(index: u32) -> vec2f {
    return vec2f(vec2(0x32u >> index % 6 & 1, 0x2cu >> index % 6 & 1));
}

struct Lit {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) colour: vec3f,
}

// Instance 0 is the floor, and the others are rings on a 5x5 grid.
@vertex
fn solid(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Lit {
    if instance == 0 {
        let at = corner(index) * 16.0 - 8.0;
        let world = vec3(at.x, 0.0, at.y);
        return Lit(view.clip_from_world * vec4(world, 1.0), world, vec3(0.0, 1.0, 0.0), vec3(0.5));
    }
    let square = index / 6;
    let angle = (vec2f(vec2(square % AROUND, square / AROUND)) + corner(index)) / vec2f(vec2(AROUND, ACROSS)) * TAU;
    let turn = view.eye.w * 0.7 + f32(instance) * 0.9;
    let spoke = vec3(cos(angle.x) * cos(turn), sin(angle.x), cos(angle.x) * sin(turn));
    let normal = spoke * cos(angle.y) + vec3(-sin(turn), 0.0, cos(turn)) * sin(angle.y);
    let cell = vec2f(vec2((instance - 1) % 5, (instance - 1) / 5)) * 3.0 - 6.0;
    let world = vec3(cell.x, 1.0, cell.y) + spoke * 0.72 + normal * 0.28;
    let hue = 0.5 + 0.45 * cos(f32(instance) * 2.4 + vec3(0.0, 2.1, 4.2));
    return Lit(view.clip_from_world * vec4(world, 1.0), world, normal, hue * hue);
}

@fragment
fn lit(in: Lit) -> @location(0) vec4f {
    let normal = normalize(in.normal);
    let is_dark = in.world.y < 0.0001 && fract((floor(in.world.x) + floor(in.world.z)) * 0.5) > 0.25;
    let colour = in.colour * select(1.0, 0.6, is_dark);
    let shine = pow(max(dot(normal, normalize(normalize(view.eye.xyz - in.world) + SUN)), 0.0), 80.0);
    return vec4(colour * (max(dot(normal, SUN), 0.0) * 0.8 + SKY * (0.3 + 0.15 * normal.y)) + shine * 0.5, 1.0);
}

@vertex
fn hud(@builtin(vertex_index) index: u32, @location(0) rectangle: vec4f) -> @builtin(position) vec4f {
    return view.clip_from_screen * vec4(rectangle.xy + rectangle.zw * corner(index), 0.0, 1.0);
}

@fragment
fn white() -> @location(0) vec4f {
    return vec4(1.0);
}
