//! MTL files. Only the materials that are used are parsed, and only their textures are read.

use std::collections::{HashMap, HashSet};

use crate::{
    Array, Layers, Wrap,
    error::Result,
    import::{
        Import, Look, Map, linear_colour, roughness_of,
        text::{self, Cursor},
    },
};

#[derive(Default)]
pub struct Library {
    entries: Vec<Entry>,
    /// Entries by their names, and by their names in lower case.
    places: [HashMap<Vec<u8>, usize>; 2],
    /// Materials in the scene, by the names that were asked for.
    added: HashMap<Vec<u8>, Option<usize>>,
    /// Whether the model names files, and all of them were read.
    is_whole: bool,
    has_uvs: bool,
}

struct Entry {
    name: Vec<u8>,
    statements: Array<u8>,
    /// Blender writes linear colours, and has its own uses for some statements.
    is_from_blender: bool,
    index: Option<usize>,
}

impl Library {
    /// Reads the files that `mtllib` lines name. One that cannot be read is a warning.
    pub fn read(import: &mut Import, lines: &[&[u8]], has_uvs: bool) -> Self {
        let (mut library, mut seen) =
            (Self { is_whole: !lines.is_empty(), has_uvs, ..Self::default() }, HashSet::new());
        let mut read = HashSet::new();
        for line in lines.iter().filter(|line| !line.is_empty() && seen.insert(**line)) {
            // A line is one name with spaces, or several names. A model that was renamed has had its MTL renamed too.
            let (name, files) = (text::name(unquoted(line)), &mut import.files);
            let found = files.read(&name).map(|file| vec![file]).or_else(|error| {
                let each: Result<Vec<_>> = name.split_whitespace().map(|name| files.read(name)).collect();
                each.or_else(|_| Ok(vec![files.read(&format!("{}.mtl", files.scene_name()))?]))
                    .map_err(|_: crate::Error| error)
            });
            match found {
                Ok(files) => {
                    files.iter().filter(|file| read.insert(file.as_ptr())).for_each(|file| library.add(&text::of(file)))
                }
                Err(error) => {
                    library.is_whole = false;
                    import.warn(format!("materials are left out: {error}"));
                }
            }
        }
        library
    }

    fn add(&mut self, text: &Array<u8>) {
        let (mut cursor, mut open) = (Cursor::new(text), None);
        let is_from_blender = text::mentions(Cursor::new(text).line(), "# Blender");
        loop {
            let (has_line, end) = (cursor.next_line(), text.len() - cursor.rest.len());
            let (is_new, name) = (cursor.word().eq_ignore_ascii_case(b"newmtl"), cursor.line());
            if let Some((name, start)) = open.take_if(|_| is_new || !has_line) {
                let (name, statements): (&[u8], _) =
                    (name, text.slice(start, end - start).expect("it lies in the text"));
                self.places[0].entry(name.into()).or_insert(self.entries.len());
                self.places[1].entry(name.to_ascii_lowercase()).or_insert(self.entries.len());
                self.entries.push(Entry { name: name.into(), statements, is_from_blender, index: None });
            }
            if !has_line {
                return;
            } else if is_new {
                open = Some((name, text.len() - cursor.rest.len()));
            }
        }
    }

    /// The scene's material for a `usemtl` name. A model that `names_none` wears its library's material, if there is
    /// just one.
    pub fn material(&mut self, import: &mut Import, name: Option<&[u8]>, names_none: bool) -> Result<Option<usize>> {
        let Some(name) = name else {
            return (names_none && self.entries.len() == 1).then(|| self.entry(import, 0)).transpose();
        };
        if let Some(&known) = self.added.get(name) {
            return Ok(known);
        }
        let place = self.places[0].get(name).or_else(|| self.places[1].get(&name.to_ascii_lowercase())).copied();
        // These are Blender's and Maya's ways to say that there is no material.
        let is_none = matches!(name, b"" | b"(null)" | b"None" | b"default");
        if place.is_none() && self.is_whole && !is_none {
            import.warn(format!(
                "material {:?} is in no MTL file that the model names, and is drawn grey",
                text::name(name)
            ));
        }
        let index = match place {
            Some(place) => self.entry(import, place)?,
            None => {
                // It keeps its name, for those who colour by material.
                let mut look = Look::default();
                look.material.name = text::name(name);
                import.add_look(look)?
            }
        };
        Ok(*self.added.entry(name.into()).or_insert(Some(index)))
    }

    fn entry(&mut self, import: &mut Import, place: usize) -> Result<usize> {
        let entry = &mut self.entries[place];
        if let Some(index) = entry.index {
            return Ok(index);
        }
        let look = entry.look(import, self.has_uvs);
        Ok(*entry.index.insert(import.add_look(look)?))
    }
}

impl Entry {
    fn look(&self, import: &mut Import, has_uvs: bool) -> Look {
        let (mut cursor, mut statements) = (Cursor::new(&self.statements), HashMap::new());
        while cursor.next_line() {
            statements.insert(cursor.word().to_ascii_lowercase(), cursor.line());
        }
        let get = |keyword: &str| statements.get(keyword.as_bytes()).copied().filter(|text| !text.is_empty());
        let number = |keyword: &str| get(keyword).and_then(|text| numbers(&mut Cursor::new(text)).first().copied());
        let colour = |keyword: &str| {
            let given = numbers(&mut Cursor::new(get(keyword)?));
            let colour = given.first_chunk().copied().unwrap_or([*given.first()?; 3]);
            Some(if self.is_from_blender || colour.iter().any(|&channel| channel > 1.0) {
                colour
            } else {
                linear_colour(colour)
            })
        };
        let mut look = Look::default();
        let material = &mut look.material;
        material.name = text::name(&self.name);
        material.base_colour[..3].copy_from_slice(&colour("kd").unwrap_or([0.6; 3]));
        material.base_colour[3] = number("d").or(number("tr").map(|clear| 1.0 - clear)).unwrap_or(1.0);
        material.emissive = colour("ke").unwrap_or_default();
        material.metallic = number("pm").unwrap_or(0.0);
        let is_shiny =
            colour("ks").is_some_and(|colour| colour != [0.0; 3]) && number("illum").is_none_or(|model| model >= 2.0);
        material.roughness = number("pr").unwrap_or(match number("ns").map(|exponent| exponent.max(0.0)) {
            Some(exponent) if self.is_from_blender => 1.0 - (exponent / 1000.0).sqrt(),
            Some(exponent) if is_shiny => roughness_of(exponent),
            _ => 1.0,
        });
        let [clearcoat, clearcoat_roughness] =
            ["pc", "pcr"].map(|key| number(key).unwrap_or(0.0).clamp(0.0, 1.0).into());
        material.layers = Layers { clearcoat, clearcoat_roughness, ..Layers::default() }.boxed();
        if !has_uvs {
            return look;
        }
        let mut map = |keywords: &[&str]| read_map(import, keywords.iter().find_map(|keyword| get(keyword))?);
        let relief = map(&["norm", "map_kn", "map_bump", "bump"]);
        look.material.normal_scale = relief.map_or(1.0, |(_, strength)| strength);
        let mut map = |keywords: &[&str]| map(keywords).map(|(map, _)| map);
        let own = if self.is_from_blender { 2 } else { 1 };
        Look {
            colour: map(&["map_kd"]),
            opacity: map(&["map_d"]),
            roughness: map(&["map_pr", "map_ns"][..own]),
            metallic: map(&["map_pm", "map_refl"][..own]),
            emission: map(&["map_ke"]),
            relief: relief.map(|(map, _)| map),
            ..look
        }
    }
}

/// Up to three finite numbers.
fn numbers(cursor: &mut Cursor) -> Vec<f32> {
    let next = || {
        let mut after = *cursor;
        let number = Some(after.number().ok()? as f32).filter(|number| number.is_finite())?;
        *cursor = after;
        Some(number)
    };
    std::iter::from_fn(next).take(3).collect()
}

/// A map's options and then its file, whose name may hold spaces. Gives the strength of a bump map too.
fn read_map(import: &mut Import, statement: &[u8]) -> Option<(Map, f32)> {
    let (mut cursor, mut strength, mut wrap) = (Cursor::new(statement), 1.0, Wrap::Repeat);
    let (mut scale, mut shift) = ([1.0; 2], [0.0; 2]);
    loop {
        let mut after = cursor;
        match &after.word().to_ascii_lowercase()[..] {
            b"-s" => scale.iter_mut().zip(numbers(&mut after)).for_each(|(scale, given)| *scale = given.into()),
            b"-o" => shift.iter_mut().zip(numbers(&mut after)).for_each(|(shift, given)| *shift = given.into()),
            b"-t" => _ = numbers(&mut after),
            b"-mm" => _ = after.numbers::<2>(),
            b"-bm" => strength = Some(after.number().ok()? as f32).filter(|given| given.is_finite()).unwrap_or(1.0),
            b"-clamp" => wrap = if after.word().eq_ignore_ascii_case(b"on") { Wrap::Clamp } else { Wrap::Repeat },
            b"-blendu" | b"-blendv" | b"-boost" | b"-cc" | b"-imfchan" | b"-texres" | b"-type" | b"-colorspace" => {
                _ = after.word()
            }
            _ => break,
        }
        cursor = after;
    }
    let mut map = import.picture_file(&text::name(unquoted(cursor.line())), "")?;
    // The options count V upward.
    map.transform = [[scale[0], 0.0, shift[0]], [0.0, scale[1], 1.0 - scale[1] - shift[1]]];
    map.sampler.wrap = [wrap; 2];
    Some((map, strength))
}

fn unquoted(name: &[u8]) -> &[u8] {
    if let [b'"', inner @ .., b'"'] = name { inner } else { name }
}
