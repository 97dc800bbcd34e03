//! All that a survey decided, ready to be run here or elsewhere.

use std::sync::OnceLock;

use acutance_compute::gpu::OnGpu;
use acutance_compute::{AnyPlan, Fusion, Part, Plan, Step, Target, Work};
use acutance_raster::{Block, Canvas, Role, Shape, Source, Window};
use serde::{Deserialize, Serialize};

use crate::encoding::Form;
use crate::error::require;
use crate::floats::{Floats, Recast};
use crate::pansharpen::{self, Grids};
use crate::{Engine, Progress, Result, Scene};

/// What is to be done to some rasters. It is plain data, so that another process can make any [`Part`] of the
/// output, with exactly the pixels of the whole.
#[derive(Serialize, Deserialize)]
pub struct Task {
    job: Job,
    inputs: Vec<Form>,
    pub(crate) output: Form,
    #[serde(skip)]
    plan: OnceLock<Planned>,
}

#[derive(Serialize, Deserialize)]
enum Job {
    /// The distinct steps, and which of them each band gets.
    Restore {
        steps: Vec<Step>,
        of_band: Vec<usize>,
    },
    Pansharpen {
        treatment: Box<pansharpen::Treatment>,
        grids: Grids,
        window: Window,
    },
}

enum Planned {
    Steps(Plan),
    Fusion(Box<Fusion>),
}

impl<'a> From<&'a Task> for AnyPlan<'a> {
    fn from(task: &'a Task) -> Self {
        match task.planned() {
            Planned::Steps(plan) => plan.into(),
            Planned::Fusion(fusion) => (&**fusion).into(),
        }
    }
}

impl Task {
    pub(crate) fn restoring<'a>(scene: &Scene, each: impl Iterator<Item = &'a Step>, output: Form) -> Self {
        let (steps, of_band) = Step::distinct(each);
        Self {
            job: Job::Restore { steps: steps.into_iter().cloned().collect(), of_band },
            inputs: vec![Form::of(scene)],
            output,
            plan: OnceLock::new(),
        }
    }

    pub(crate) fn sharpening(
        pair: &pansharpen::Pair,
        treatment: pansharpen::Treatment,
        output: Form,
    ) -> Self {
        let job = Job::Pansharpen { treatment: treatment.into(), grids: pair.grids(), window: pair.window() };
        Self { job, inputs: [&pair.pan, &pair.bands].map(Form::of).into(), output, plan: OnceLock::new() }
    }

    /// The output's size and sample type.
    pub fn shape(&self) -> Shape {
        self.output.shape
    }

    /// The output's place among the first input's pixels.
    pub fn window(&self) -> Window {
        if let Job::Pansharpen { window, .. } = self.job { window } else { self.shape().window() }
    }

    /// The output's fill value.
    pub fn nodata(&self) -> Option<f64> {
        self.output.fill()
    }

    /// Whether it was made for rasters of the shapes, types and fill of `scenes`.
    pub fn suits(&self, scenes: &[Scene]) -> bool {
        scenes.iter().map(Form::of).eq(self.inputs.iter().copied())
    }

    /// The steps of a restoration.
    pub fn steps(&self) -> Option<&Plan> {
        if let Planned::Steps(plan) = self.planned() { Some(plan) } else { None }
    }

    /// Whether the engine works on `f32`, since the steps can only copy fill as it is.
    fn is_recast(&self) -> bool {
        matches!(self.job, Job::Restore { .. }) && !self.inputs[0].is_like(&self.output)
    }

    fn is_read_as_floats(&self, input: &Form) -> bool {
        input.has_mask || self.is_recast()
    }

    fn planned(&self) -> &Planned {
        self.plan.get_or_init(|| match &self.job {
            Job::Restore { steps, of_band } => {
                let form = if self.is_recast() { self.output.as_floats() } else { self.output };
                Planned::Steps(Plan::new(
                    form.shape,
                    form.levels(),
                    of_band.iter().map(|index| &steps[*index]),
                ))
            }
            Job::Pansharpen { treatment, grids, window } => {
                let as_read =
                    |input: &Form| if self.is_read_as_floats(input) { input.as_floats() } else { *input };
                let inputs =
                    self.inputs.iter().map(as_read).map(|form| (form.shape, form.levels())).collect();
                let fusion = Fusion::new(inputs, *window, self.output.levels(), |graph| {
                    treatment.formula(graph, *grids)
                });
                Planned::Fusion(fusion.into())
            }
        })
    }

    /// Makes the output from `sources`, and says which device did how much.
    ///
    /// # Panics
    /// If they or `target` are not of the task's shapes.
    pub fn run(
        &self,
        engine: &Engine,
        sources: &[&dyn Source],
        target: Target,
        progress: Progress,
    ) -> Result<Vec<Work>> {
        self.make(engine, (self.into(), self.shape().block()), sources, target, progress)
    }

    /// The same for a part of the output, from just [`Part::inputs`] of the sources.
    pub fn run_part(
        &self,
        engine: &Engine,
        part: &Part,
        sources: &[&dyn Source],
        target: Target,
        progress: Progress,
    ) -> Result<Vec<Work>> {
        let place =
            if self.is_recast() { part.block().within(&part.inputs()[0]) } else { part.block().clone() };
        self.make(engine, (part.into(), place), sources, target, progress)
    }

    /// The same for rasters that stay on a GPU: the whole output, or a part.
    pub fn run_resident(&self, part: Option<&Part>, sources: &[OnGpu], target: &OnGpu) -> Result<()> {
        require!(
            !self.is_recast(),
            "a restoration that stays on a GPU keeps the input's type and fill value"
        );
        Ok(target.make(part.map_or(self.into(), AnyPlan::from), sources)?)
    }

    /// `place` is that of a recast output in its source.
    fn make(
        &self,
        engine: &Engine,
        (plan, place): (AnyPlan, Block),
        sources: &[&dyn Source],
        target: Target,
        progress: Progress,
    ) -> Result<Vec<Work>> {
        let floats: Vec<_> = sources
            .iter()
            .zip(&self.inputs)
            .map(|(source, form)| Floats { source: *source, levels: form.levels() })
            .collect();
        let as_read: Vec<_> = (floats.iter().zip(&self.inputs))
            .map(|(floats, form)| if self.is_read_as_floats(form) { floats } else { floats.source })
            .collect();
        if !self.is_recast() {
            return Ok(engine.run(plan, &as_read, target, progress)?);
        }
        let (shape, canvas) = (self.shape().holding(&place), &mut None);
        let sink = match target {
            Target::Sink(sink) => sink,
            Target::Memory(pixels) => canvas.insert(Canvas::new(shape, pixels)),
        };
        let masked = self.inputs[0].has_mask.then_some((floats[0], &place));
        let alpha =
            (0..sources[0].shape().bands).filter(|band| sources[0].role(*band) == Role::Alpha).collect();
        let recast = Recast { sink, sample: shape.sample, levels: self.output.levels(), masked, alpha };
        Ok(engine.run(plan, &as_read, Target::Sink(&recast), progress)?)
    }
}
