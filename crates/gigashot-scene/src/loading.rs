//! The options that say how a scene is loaded, and the choices that its files offer.

use serde::{Deserialize, Deserializer, Serialize};

use crate::{
    Error,
    error::{Result, require},
};

/// How scene files are read. A field's name is its flag. Each file takes those choices that it offers, and one that no
/// file offers is an error.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(about = None, long_about = None)]
pub struct Loading {
    /// Pose the scene by this animation: its name, or its number in `gigashot info`
    #[arg(long, value_name = "NAME")]
    #[serde(deserialize_with = "name_or_number")]
    pub animation: Option<String>,

    /// How far into the animation (0 unless given). Alone, it plays all those that do not clash with an earlier one
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    pub time: Option<f64>,

    /// Of a glTF file's several scenes, show this one: its name, or its number in `gigashot info`
    #[arg(long, value_name = "NAME", visible_alias = "scene")]
    #[serde(deserialize_with = "name_or_number")]
    pub gltf_scene: Option<String>,

    /// A variant of the materials: its name, or its number in `gigashot info`
    #[arg(long, value_name = "NAME")]
    #[serde(deserialize_with = "name_or_number")]
    pub variant: Option<String>,

    /// Let scenes read textures and other side files from this folder too; repeatable
    #[arg(long, value_name = "FOLDER")]
    pub allow: Vec<std::path::PathBuf>,
}

/// What a scene's files let [`Loading`] choose from.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Choices {
    /// Animations.
    pub animations: Vec<Choice>,
    /// The scenes within glTF files.
    pub scenes: Vec<Choice>,
    /// Variants of the materials.
    pub variants: Vec<Choice>,
}

/// One thing that a file offers.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Choice {
    /// Its place in its own file, from 0.
    pub number: usize,
    /// May be empty.
    pub name: String,
    /// Whether the scene was loaded with it.
    pub chosen: bool,
    /// The time of an animation's last key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f32>,
}

impl Loading {
    /// Finds values that are out of range.
    pub fn check(&self) -> Result<()> {
        require!(self.time.is_none_or(|time| (0.0..1e30).contains(&time)), "--time must be 0 or more seconds");
        Ok(())
    }

    /// The options that change what is read from the same bytes.
    pub(crate) fn fingerprint(&self) -> Vec<u8> {
        format!("{:?}", (&self.animation, self.time, &self.gltf_scene, &self.variant)).into_bytes()
    }

    /// Fails if an option names what none of the files has.
    pub(crate) fn check_against(&self, choices: &Choices) -> Result<()> {
        check_choice("animation", self.animation.as_deref(), &choices.animations)?;
        require!(self.time.is_none() || !choices.animations.is_empty(), "it has no animations, so leave out --time");
        check_choice("scene", self.gltf_scene.as_deref(), &choices.scenes)?;
        check_choice("variant", self.variant.as_deref(), &choices.variants)
    }
}

impl Choices {
    pub(crate) fn merge(&mut self, other: Self) {
        self.animations.extend(other.animations);
        self.scenes.extend(other.scenes);
        self.variants.extend(other.variants);
    }
}

/// One file's list, and the place of the wanted item: the first of that name, or else the one of that number.
pub(crate) fn choose<'a>(
    names: impl IntoIterator<Item = &'a String>,
    wanted: Option<&str>,
) -> (Vec<Choice>, Option<usize>) {
    let choice = |(number, name): (usize, &String)| Choice { number, name: name.clone(), chosen: false, seconds: None };
    let mut list: Vec<Choice> = names.into_iter().enumerate().map(choice).collect();
    let place = wanted.and_then(|wanted| find(&list, wanted));
    place.into_iter().for_each(|place| list[place].chosen = true);
    (list, place)
}

fn find(list: &[Choice], wanted: &str) -> Option<usize> {
    let named = list.iter().position(|choice| choice.name == wanted);
    named.or_else(|| list.iter().position(|choice| wanted.parse() == Ok(choice.number)))
}

fn check_choice(kind: &str, wanted: Option<&str>, list: &[Choice]) -> Result<()> {
    const MOST: usize = 12;
    let Some(wanted) = wanted.filter(|wanted| find(list, wanted).is_none()) else { return Ok(()) };
    let names = list.iter().take(MOST).map(|choice| match choice.name.as_str() {
        "" => format!("`{}`", choice.number),
        name => format!("`{name}`"),
    });
    let names = names.collect::<Vec<_>>().join(", ");
    let remedy = match list.len() {
        0 => format!("it has no {kind}s, so leave out --{kind}"),
        1..=MOST => format!("choose from {names}"),
        _ => format!("choose from {names}, or the rest in `gigashot info`"),
    };
    Err(Error(format!("no {kind} is named `{wanted}`; {remedy}")))
}

fn name_or_number<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Option<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a name or a number")]
    enum Written {
        Name(String),
        Number(usize),
    }
    Ok(Option::deserialize(from)?.map(|written| match written {
        Written::Name(name) => name,
        Written::Number(number) => number.to_string(),
    }))
}
