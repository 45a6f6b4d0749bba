//! Depth, normals and nodes in place of colour.

use gigashot_lanes::{Simd, outlined};

use super::{Run, finish::Outcome};
use crate::Pass;

impl<S: Simd> Run<'_, '_, S> {
    #[inline(never)]
    pub(super) fn record(&mut self) -> Outcome {
        let (simd, pass, constants) = (self.simd, self.bin.job.settings.pass, &self.attributes.constants);
        outlined!(simd, {
            for (packet, point) in self.each() {
                point.colour = match pass {
                    Pass::Depth { range: [near, far] } => [point.distance * (1.0 / (far - near)) as f32; 3],
                    Pass::Normal { is_packed: true } => each!(axis in 3 => point.normal[axis].mul_add(0.5, 0.5)),
                    Pass::Normal { is_packed: false } => point.normal,
                    Pass::Node | Pass::Colour => {
                        let [red, green, blue, _] = packet.picker(simd).quads(constants, |quad| *quad);
                        [red, green, blue]
                    }
                };
            }
        });
        Outcome::Colour
    }
}
