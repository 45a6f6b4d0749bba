//! Answers the page of a scene.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
};

use gigashot_image::is_stream;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Flags, assets,
    http::{Reply, Site, numbers},
    lock, outline,
    preview::Previews,
    recipe::{FORMATS, Recipe},
    rendering::Rendering,
    zoom::Zoom,
};
use crate::{Error, Shot, World, options::require};

/// Zooms stay open for this many pages at once.
const ZOOMS: usize = 4;

pub(crate) struct Studio {
    world: &'static World,
    recipe: Arc<Recipe>,
    /// What a page starts from.
    about: Value,
    previews: Previews,
    /// Each with its number, latest last.
    zooms: Mutex<Vec<(u32, Zoom)>>,
    rendering: Mutex<Option<Rendering>>,
}

/// The body of a request about a shot.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Order {
    flags: Flags,
    /// Of the output, unless the command line names one.
    format: String,
    /// The room for a preview, in pixels.
    within: [u32; 2],
    /// Asks for a quick preview.
    haste: Option<usize>,
    /// A place in the picture, from 0 to 1 across and down.
    at: [f64; 2],
}

impl Studio {
    /// Loads the scenes, for as long as the process lives.
    pub fn open(scenes: &[PathBuf], output: Option<PathBuf>, flags: Flags) -> Result<Self, Error> {
        let options = flags.options()?;
        require(
            options.output.region.is_none() && options.output.shard.is_none(),
            "the page shows the whole picture; leave out --region and --shard",
        )?;
        require(!output.as_deref().is_some_and(is_stream), "the page writes files, not pipes; give -o a file")?;
        options.check()?;
        let world = match &output {
            Some(output) => World::open_for(scenes, output, &options),
            None => World::open_with(scenes, &options.loading, &options.output),
        };
        let world: &World = Box::leak(Box::new(world?));
        let shot = world.shot(&options)?;
        output.iter().try_for_each(|output| shot.plan(output).map(drop))?;
        let [editable, fixed] = flags.split();
        let about = json!({
            "names": scenes.iter().map(|scene| scene.file_name().unwrap_or_default().to_string_lossy()).collect::<Vec<_>>(),
            "scene": outline::describe(world, &shot),
            "flags": editable,
            "options": Flags::described(),
            "formats": if output.is_some() { &[] } else { &FORMATS[..] },
        });
        let (previews, zooms, rendering) = Default::default();
        Ok(Self {
            world,
            recipe: Arc::new(Recipe { scenes: scenes.into(), output, fixed }),
            about,
            previews,
            zooms,
            rendering,
        })
    }

    fn preview(&self, shot: &Shot<'_>, order: &Order) -> Result<Reply, Error> {
        let mut caption = self.describe(shot, order)?;
        let file = match order.haste {
            Some(haste) => {
                let (file, time) = self.previews.quick(shot, order.within, haste)?;
                caption["milliseconds"] = (1e3 * time.as_secs_f64()).into();
                file
            }
            None => {
                let (file, warnings) = self.previews.sharp(shot, order.within)?;
                caption["warnings"] = warnings.into();
                file
            }
        };
        Ok(Reply::captioned(&caption, &file))
    }

    fn describe(&self, shot: &Shot<'_>, order: &Order) -> Result<Value, Error> {
        let (output, camera, options) = (self.recipe.output(&order.format)?, shot.by_hand(), shot.options());
        let plan = crate::Output::plan(&output, shot.size(), shot.has_alpha(), &options.output);
        Ok(json!({
            "size": [shot.size().width, shot.size().height],
            "camera": { "eye": camera.eye.to_array(), "target": camera.target.to_array(), "fov": camera.fov, "ortho": camera.is_ortho },
            "command": self.recipe.command(&order.flags, &output)?,
            "output": output.to_string_lossy(),
            "fault": plan.err().map(|fault| fault.to_string()),
        }))
    }

    fn open_zoom(&self, shot: &Shot<'static>) -> Result<Reply, Error> {
        let (zoom, mut zooms) = (Zoom::new(shot)?, lock(&self.zooms));
        let number = zooms.last().map_or(0, |(number, _)| number + 1);
        let reply = Reply::json(&json!({ "number": number, "pyramid": zoom.manifest() }));
        if zooms.len() == ZOOMS {
            zooms.remove(0);
        }
        zooms.push((number, zoom));
        Ok(reply)
    }

    fn tile(&self, [number, z, x, y]: [u32; 4]) -> Result<Option<Reply>, Error> {
        self.world.scene().check_files()?;
        let zoom = lock(&self.zooms).iter().find(|(known, _)| *known == number).map(|(_, zoom)| zoom.clone());
        Ok(zoom.map_or(Ok(None), |zoom| zoom.tile([z, x, y]))?.map(|file| Reply::new("png", file)))
    }

    fn render(&self, shot: Shot<'static>, format: String) -> Result<Reply, Error> {
        let mut rendering = lock(&self.rendering);
        require(
            !rendering.as_ref().is_some_and(Rendering::is_running),
            "a render is running already; cancel it first",
        )?;
        Ok(rendering.insert(Rendering::start(shot, self.recipe.clone(), format)?).report())
    }
}

impl Site for Studio {
    fn get(&self, path: &str) -> Result<Option<Reply>, Error> {
        match path.strip_prefix("tiles/").and_then(numbers) {
            Some(place) => self.tile(place),
            None if path == "about" => Ok(Some(Reply::json(&self.about))),
            None if path == "progress" => Ok(Some(
                lock(&self.rendering).as_ref().map_or(Reply::json(&json!({ "state": "none" })), Rendering::report),
            )),
            None => Ok(assets::find(path)),
        }
    }

    fn post(&self, path: &str, body: &[u8]) -> Result<Option<Reply>, Error> {
        let order: Order =
            serde_json::from_slice(body).map_err(|error| format!("the request is not understood: {error}"))?;
        let shot = || self.world.shot(&self.recipe.options(&order.flags)?);
        Ok(Some(match path {
            "preview" => self.preview(&shot()?, &order)?,
            "describe" => Reply::json(&self.describe(&shot()?, &order)?),
            "pick" => Reply::json(&json!({ "point": shot()?.point_at(order.at)?.map(|point| point.to_array()) })),
            "zoom" => self.open_zoom(&shot()?)?,
            "render" => self.render(shot()?, order.format.clone())?,
            "cancel" => {
                lock(&self.rendering).iter().for_each(Rendering::cancel);
                Reply::json(&json!({}))
            }
            _ => return Ok(None),
        }))
    }

    fn scripts(&self) -> &'static str {
        "'self'"
    }

    fn stop(&self) {
        // Held for good, so that no other render starts.
        let mut rendering = std::mem::ManuallyDrop::new(lock(&self.rendering));
        rendering.take().into_iter().for_each(Rendering::cancel_and_wait);
    }
}
