//! Reads state format 1, which was the private structs of bco's first version in bincode.
//!
//! This module is frozen. It uses no type of the rest of the crate, so no change there can break it.
//! Numbers are little-endian and of fixed width, a list has its length before it, and an option or
//! an enum its tag. The comments name the fields that are passed over.

const MAGIC: &[u8] = b"bco-tune";

/// No file of this format is larger.
pub const SIZE_LIMIT: usize = 16 << 20;

pub enum Fault {
    Foreign,
    Version(u32),
    Damaged(&'static str),
}

type Result<T> = std::result::Result<T, Fault>;

pub struct State {
    pub knobs: Vec<Knob>,
    pub memory: Option<Memory>,
    pub horizon: Option<u64>,
    pub seed: u64,
    pub maximize: bool,
    pub best: Vec<f64>,
    /// The setting of the round that has been asked for, if one has.
    pub pending: Option<Vec<f64>>,
    /// The values in force in the last round, and its loss.
    pub applied: Vec<f64>,
    pub last_loss: Option<f64>,
    pub finished: u64,
    pub measured: u64,
    pub recent_loss: f64,
    pub has_varied: bool,
    /// The way to the log from the state's folder, and the log's size after its last row.
    pub log: Option<(String, u64)>,
}

pub struct Knob {
    pub name: String,
    pub low: f64,
    pub high: f64,
    pub log: bool,
    pub integer: bool,
    pub start: Option<f64>,
    pub max_move: Option<f64>,
}

pub enum Memory {
    Fading { rho: f64, window: Option<u64> },
    PerLag(Vec<Matrix>),
    Linear { transition: Matrix, input: Matrix },
}

/// The entries are stored by columns.
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub entries: Vec<f64>,
}

/// A row of the log: the round, its loss and the values applied.
pub type LogRow = (u64, Option<f64>, Vec<f64>);

impl Knob {
    fn bound(&self, value: f64) -> f64 {
        value.max(self.low).min(self.high)
    }

    /// The value at a position from −1 to 1.
    fn value(&self, position: f64) -> f64 {
        let warp = |value: f64| if self.log { value.ln() } else { value };
        let (end, offset) =
            if position < 0.0 { (self.low, position + 1.0) } else { (self.high, position - 1.0) };
        let change = offset * ((warp(self.high) - warp(self.low)) / 2.0);
        let value = self.bound(if self.log { end * change.exp() } else { end + change });
        if self.integer { value.round() } else { value }
    }

    fn approach(&self, previous: f64, target: f64) -> f64 {
        let most = self.max_move.unwrap_or(f64::INFINITY);
        self.bound(target.max(previous - most).min(previous + most))
    }
}

impl State {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut input = Input(bytes.strip_prefix(MAGIC).ok_or(Fault::Foreign)?);
        match input.u32()? {
            1 if bytes.len() > SIZE_LIMIT => {
                Err(Fault::Damaged("it is larger than the limit of 16 MiB"))
            }
            1 if input.u32()? != crc32fast::hash(input.0) => {
                Err(Fault::Damaged("its checksum does not match"))
            }
            1 => input.state(),
            version => Err(Fault::Version(version)),
        }
    }

    /// A line of the log as a row, unless it is the header or something that another program wrote.
    pub fn log_row(&self, line: &str) -> Option<LogRow> {
        let number = |cell: &str| cell.parse().ok().filter(|number: &f64| number.abs() <= 1e100);
        let mut cells = line.trim_end().split(',');
        let round =
            cells.next()?.parse().ok().filter(|round| (1..=self.finished).contains(round))?;
        let loss = match cells.next()? {
            "" => None,
            cell => Some(number(cell)?),
        };
        let applied: Vec<f64> = cells.map(number).collect::<Option<_>>()?;
        (applied.len() == self.knobs.len()).then_some((round, loss, applied))
    }
}

struct Input<'a>(&'a [u8]);

const NONSENSE: Fault = Fault::Damaged("its contents make no sense");

impl Input<'_> {
    fn state(mut self) -> Result<State> {
        let knobs = self.list(Self::knob)?;
        let (memory, horizon) = (self.option(Self::memory)?, self.option(Self::u64)?);
        let (seed, maximize) = (self.u64()?, self.flag()?);
        let centre = self.learner()?;
        self.stream()?; // dither
        let (target, applied) = (self.numbers()?, self.numbers()?);
        let (last_loss, finished, measured) = (self.option(Self::f64)?, self.u64()?, self.u64()?);
        let (recent_loss, has_varied, is_asked) = (self.f64()?, self.flag()?, self.flag()?);
        let log = self.option(|input| Ok((input.text()?, input.u64()?)))?;

        let fits = |values: &&Vec<f64>| {
            values.len() == knobs.len() && values.iter().all(|value| value.is_finite())
        };
        let is_sound = [&centre, &target, &applied].iter().all(fits)
            && [last_loss.unwrap_or(0.0), recent_loss].iter().all(|loss| loss.abs() <= 1e100)
            && measured <= finished
            && finished <= 1 << 53;
        if !self.0.is_empty() || !is_sound {
            return Err(NONSENSE);
        }
        let each = |value: &dyn Fn(usize) -> f64| (0..knobs.len()).map(value).collect();
        let best = each(&|at| knobs[at].value(centre[at].clamp(-1.0, 1.0)));
        let pending = is_asked.then(|| each(&|at| knobs[at].approach(applied[at], target[at])));
        Ok(State {
            knobs,
            memory,
            horizon,
            seed,
            maximize,
            best,
            pending,
            applied,
            last_loss,
            finished,
            measured,
            recent_loss,
            has_varied,
            log,
        })
    }

    fn knob(&mut self) -> Result<Knob> {
        Ok(Knob {
            name: self.text()?,
            low: self.f64()?,
            high: self.f64()?,
            log: self.flag()?,
            integer: self.flag()?,
            start: self.option(Self::f64)?,
            max_move: self.option(Self::f64)?,
        })
    }

    fn memory(&mut self) -> Result<Memory> {
        Ok(match self.u32()? {
            0 => Memory::Fading { rho: self.f64()?, window: self.option(Self::u64)? },
            1 => Memory::PerLag(self.list(Self::matrix)?),
            2 => Memory::Linear { transition: self.matrix()?, input: self.matrix()? },
            _ => return Err(NONSENSE),
        })
    }

    fn matrix(&mut self) -> Result<Matrix> {
        let (rows, columns, entries) = (self.length()?, self.length()?, self.numbers()?);
        let fits = rows.checked_mul(columns) == Some(entries.len());
        fits.then_some(Matrix { rows, columns, entries }).ok_or(NONSENSE)
    }

    /// Returns the positions of the best estimate.
    fn learner(&mut self) -> Result<Vec<f64>> {
        self.region()?;
        self.pace()?;
        self.stream()?;
        self.stage()?;
        self.model()?;
        self.refuge()?;
        let centre = self.numbers()?;
        self.lists(2)?; // decision, applied
        self.flag()?; // is_overridden
        self.lists(2)?; // reported, felt
        self.words(1 + 4)?; // interruptions, contrast
        self.flag()?; // contrast.is_clear
        self.words(10 + 3)?; // hold, outlook
        self.option(Self::f64)?; // last_loss
        self.lists(3)?; // signs, scratch
        self.flag()?; // turn
        Ok(centre)
    }

    fn region(&mut self) -> Result<()> {
        self.words(1)?; // set.dimension
        self.list(|input| input.words(2))?; // set.sides
        self.list(|input| input.words(3))?; // fence.sides
        self.option(Self::u64)?; // fence.gate
        self.flag()?; // fence.is_up
        self.lists(3) // origin, units, trial
    }

    fn pace(&mut self) -> Result<()> {
        let is_declared = self.u32()? != 0;
        self.words(usize::from(is_declared) + 3)?; // lag, echo
        self.option(Self::f64)?; // echo.first
        self.words(1)?; // echo.rest
        self.option(Self::u64)?; // horizon
        self.words(5) // knobs, round, holds, switching_cost, probing_cost
    }

    fn stage(&mut self) -> Result<()> {
        if self.u32()? == 1 {
            return self.bytes(4 * 8 + 1).map(drop); // scale
        }
        self.words(3 + 1)?; // losses, count
        self.option(|input| input.words(3))?; // start
        self.option(|input| input.words(2))?; // transient
        self.words(1) // radius
    }

    fn model(&mut self) -> Result<()> {
        self.lists(1)?; // belief.mean
        self.words(1)?; // belief.rows
        self.lists(3 + 4)?; // the rest of the belief and of the bowl
        self.words(10)?; // noise
        self.lists(2)?; // pursuit.heading, last_step
        self.words(2) // urgency, calm_holds
    }

    fn refuge(&mut self) -> Result<()> {
        self.lists(1)?; // position
        self.words(1)?; // loss
        self.lists(1)?; // start
        self.words(3)?; // swing, last_loss, tolerance
        self.option(|input| input.bytes(4 + 8).map(drop))?; // replay
        self.lists(1) // fall
    }

    fn stream(&mut self) -> Result<()> {
        self.words(4 + 64 + 64 + 1)
    }

    fn bytes(&mut self, count: usize) -> Result<&[u8]> {
        self.0.split_off(..count).ok_or(Fault::Damaged("it is cut short"))
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.bytes(N)?.try_into().map_err(|_| NONSENSE)
    }

    fn words(&mut self, count: usize) -> Result<()> {
        self.bytes(8 * count).map(drop)
    }

    fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    fn f64(&mut self) -> Result<f64> {
        self.array().map(f64::from_le_bytes)
    }

    fn length(&mut self) -> Result<usize> {
        self.u64()?.try_into().map_err(|_| NONSENSE)
    }

    fn flag(&mut self) -> Result<bool> {
        match self.array()? {
            [flag @ (0 | 1)] => Ok(flag == 1),
            _ => Err(NONSENSE),
        }
    }

    fn text(&mut self) -> Result<String> {
        let length = self.length()?;
        String::from_utf8(self.bytes(length)?.into()).map_err(|_| NONSENSE)
    }

    fn option<T>(&mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.flag()?.then(|| read(self)).transpose()
    }

    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.length()?).map(|_| read(self)).collect()
    }

    fn numbers(&mut self) -> Result<Vec<f64>> {
        self.list(Self::f64)
    }

    fn lists(&mut self, count: usize) -> Result<()> {
        (0..count).try_for_each(|_| self.numbers().map(drop))
    }
}
