//! Just enough JSON (RFC 8259) for this crate to need no other.

/// Deeper text is refused, to spare the stack.
const DEEPEST: u32 = 64;

pub enum Value {
    Number(f64),
    Text(String),
    List(Vec<Value>),
    Object(Vec<(String, Value)>),
    /// `null`, `true` or `false`.
    Word,
}

impl Value {
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Object(members) = self else { return None };
        members.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn list<T>(&self, read: impl Fn(&Self) -> Option<T>) -> Option<Vec<T>> {
        if let Self::List(items) = self { items.iter().map(read).collect() } else { None }
    }
}

/// Fails with the offset of the fault.
pub fn parse(text: &str) -> Result<Value, usize> {
    let mut reader = Reader(text.trim_start_matches('\u{feff}'));
    reader.value(DEEPEST).filter(|_| reader.0.trim().is_empty()).ok_or(text.len() - reader.0.len())
}

/// What is left to read.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_start();
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn value(&mut self, depth: u32) -> Option<Value> {
        let depth = depth.checked_sub(1)?;
        if self.take("{") {
            let member = |reader: &mut Self| Some((reader.text().filter(|_| reader.take(":"))?, reader.value(depth)?));
            self.items("}", member).map(Value::Object)
        } else if self.take("[") {
            self.items("]", |reader| reader.value(depth)).map(Value::List)
        } else if ["null", "true", "false"].iter().any(|word| self.take(word)) {
            Some(Value::Word)
        } else if self.0.starts_with('"') {
            self.text().map(Value::Text)
        } else {
            let digits;
            (digits, self.0) = self.0.split_at(self.0.find(|next| !"+-.0123456789Ee".contains(next))?);
            digits.parse().ok().map(Value::Number)
        }
    }

    fn items<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(end) {
            (items.is_empty() || self.take(",")).then_some(())?;
            items.push(item(self)?);
        }
        Some(items)
    }

    fn text(&mut self) -> Option<String> {
        self.take("\"").then_some(())?;
        // In UTF-16, so that escaped surrogates pair up.
        let mut units = Vec::new();
        loop {
            let (plain, rest) = self.0.split_at(self.0.find(['"', '\\'])?);
            units.extend(plain.encode_utf16());
            if let Some(rest) = rest.strip_prefix('"') {
                self.0 = rest;
                return String::from_utf16(&units).ok();
            }
            let (unit, length) = match *rest.as_bytes().get(1)? {
                b'u' => (u16::from_str_radix(rest.get(2..6)?, 16).ok()?, 6),
                escape => (b"\"\\/\x08\x0c\n\r\t"[b"\"\\/bfnrt".iter().position(|&known| known == escape)?].into(), 2),
            };
            units.push(unit);
            self.0 = &rest[length..];
        }
    }
}
