//! Choosing the instruction set at run time.

use std::sync::OnceLock;

use fearless_simd::Level;

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug)]
pub enum Isa {
    /// SSE2, which every x86-64 CPU has.
    #[cfg(target_arch = "x86_64")]
    Baseline(fearless_simd::Sse2),
    /// AVX2 with FMA.
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    /// AVX-512, from Ice Lake and Zen 4 on.
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    /// NEON, which every 64-bit Arm CPU has.
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    /// Plain Rust.
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    Baseline(fearless_simd::Fallback),
}

/// `GIGASHOT_SIMD` names an instruction set that this CPU does not have.
#[derive(Clone, Debug, thiserror::Error)]
#[error("GIGASHOT_SIMD is `{wanted}`, but this CPU offers {offered}; choose one of those, or unset it")]
pub struct IsaError {
    wanted: String,
    offered: String,
}

impl Isa {
    /// Every instruction set of this CPU, slowest first.
    pub fn available() -> Vec<Self> {
        let level = Level::new();
        #[cfg(target_arch = "x86_64")]
        let all =
            [level.as_sse2().map(Self::Baseline), level.as_avx2().map(Self::Avx2), level.as_avx512().map(Self::Avx512)];
        #[cfg(target_arch = "aarch64")]
        let all = [level.as_neon().map(Self::Neon)];
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        let all = [level.is_fallback().then(|| Self::Baseline(fearless_simd::Fallback::new()))];
        all.into_iter().flatten().collect()
    }

    /// The one that `GIGASHOT_SIMD` names, or else the fastest.
    pub fn selected() -> Result<Self, IsaError> {
        static SELECTED: OnceLock<Result<Isa, IsaError>> = OnceLock::new();
        SELECTED.get_or_init(|| Self::named(&std::env::var("GIGASHOT_SIMD").unwrap_or_default())).clone()
    }

    fn named(wanted: &str) -> Result<Self, IsaError> {
        let available = Self::available();
        let found = match wanted {
            "" => available.last(),
            "baseline" => available.first(),
            _ => available.iter().find(|isa| isa.name() == wanted),
        };
        found.copied().ok_or_else(|| IsaError {
            wanted: wanted.into(),
            offered: available.iter().map(|isa| isa.name()).collect::<Vec<_>>().join(", "),
        })
    }

    /// Its name in `GIGASHOT_SIMD`.
    pub fn name(self) -> &'static str {
        match self {
            #[cfg(not(target_arch = "aarch64"))]
            Self::Baseline(_) => "baseline",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
        }
    }
}

/// Compiles an expression once for each instruction set and runs the one for `isa`:
/// `dispatch!(isa, simd => kernel(simd, data))`.
#[macro_export]
macro_rules! dispatch {
    ($isa:expr, $simd:ident => $body:expr) => {
        match $isa {
            #[cfg(not(target_arch = "aarch64"))]
            $crate::Isa::Baseline($simd) => $crate::outlined!($simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Isa::Avx2($simd) => $crate::outlined!($simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Isa::Avx512($simd) => $crate::outlined!($simd, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::Isa::Neon($simd) => $crate::outlined!($simd, $body),
        }
    };
}

/// Runs an expression with the token's instruction set switched on: the body of a kernel that is not inlined.
#[macro_export]
macro_rules! outlined {
    ($simd:expr, $body:expr) => {
        $crate::Simd::vectorize(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}

#[cfg(test)]
mod tests {
    use super::Isa;

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        let message = Isa::named("mmx").unwrap_err().to_string();
        assert!(message.contains("mmx") && message.contains(Isa::named("baseline").unwrap().name()));
    }
}
