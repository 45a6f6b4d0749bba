//! The bytes behind a URI: inline data or a side file, never the network.

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use percent_encoding::percent_decode_str;

use crate::{
    Array, Error,
    error::{Result, require},
    files::SideFiles,
};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub fn is_inline(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

pub fn read(uri: &str, files: &mut SideFiles) -> Result<Array<u8>> {
    if is_inline(uri) {
        let (header, data) = uri.split_once(',').ok_or_else(|| Error::damaged("a data URI has no comma"))?;
        if !header.ends_with(";base64") {
            return Ok(percent_decode_str(data).collect::<Vec<u8>>().into());
        }
        let decoded = BASE64.decode(data).map_err(|error| Error::damaged(format_args!("a data URI is bad ({error})")));
        return decoded.map(Array::from);
    }
    require!(
        !uri.contains("://"),
        "{uri:?} is a URL, and is never fetched; save the file beside the scene and name that"
    );
    // Some exporters do not encode names, so "50%25.png" may be meant as it stands.
    files.read(&percent_decode_str(uri).decode_utf8_lossy()).or_else(|error| files.read(uri).map_err(|_| error))
}
