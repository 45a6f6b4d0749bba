struct Style {
    tint: vec4f,
    // The top-left corner and the size of what is shown, in texels.
    window: vec4f,
    is_point: f32,
    // 1 if the texture's alpha is unused.
    least_alpha: f32,
}

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var<uniform> style: Style;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) texel: vec2f,
}

// One triangle that covers the viewport.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let at = vec2f(vec2(index & 1, index >> 1)) * 2.0;
    return Corner(vec4(at.x * 2.0 - 1.0, 1.0 - at.y * 2.0, 0.0, 1.0), style.window.xy + at * style.window.zw);
}

// A sampler would mix straight alpha, and so let the colour of transparent texels show.
fn premultiplied(at: vec2f) -> vec4f {
    let texel = textureLoad(picture, vec2u(clamp(at, vec2(0.0), vec2f(textureDimensions(picture) - 1))), 0);
    return vec4(texel.rgb, 1.0) * max(texel.a, style.least_alpha);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    if style.is_point == 1.0 {
        return premultiplied(in.texel) * style.tint;
    }
    let first = floor(in.texel - 0.5);
    let weight = in.texel - 0.5 - first;
    let upper = mix(premultiplied(first), premultiplied(first + vec2(1.0, 0.0)), weight.x);
    let lower = mix(premultiplied(first + vec2(0.0, 1.0)), premultiplied(first + 1.0), weight.x);
    return mix(upper, lower, weight.y) * style.tint;
}
