//! A flag's value: whole numbers, C's operators, and wkclt's three functions.

use super::Fault;
use crate::text;

/// The deepest nesting of brackets and signs.
const MAX_DEPTH: usize = 32;

/// The bit field of the attribute that one argument of a function sets.
struct Field {
    name: &'static str,
    max: i64,
    shift: u32,
}

const TYPE: Field = Field { name: "the type", max: 0x1F, shift: 0 };
const FUNCTIONS: [(&str, &[Field]); 3] = [
    ("f", &[TYPE, Field { name: "the variant", max: 0x7FF, shift: 5 }]),
    (
        "a",
        &[
            TYPE,
            Field { name: "w", max: 7, shift: 13 },
            Field { name: "x", max: 3, shift: 11 },
            Field { name: "y", max: 7, shift: 8 },
            Field { name: "z", max: 7, shift: 5 },
        ],
    ),
    ("i", &[TYPE, Field { name: "z", max: 7, shift: 5 }, Field { name: "the index", max: 0xFF, shift: 8 }]),
];

/// An operator's symbol and its function, which gives `None` on overflow.
type Operator = (&'static str, fn(i64, i64) -> Option<i64>);

/// From the lowest precedence to the highest.
const OPERATORS: [&[Operator]; 6] = [
    &[("|", |a, b| Some(a | b))],
    &[("^", |a, b| Some(a ^ b))],
    &[("&", |a, b| Some(a & b))],
    &[("<<", |a, b| a.checked_mul(power_of_two(b)?)), (">>", |a, b| Some(a.div_euclid(power_of_two(b)?)))],
    &[("+", i64::checked_add), ("-", i64::checked_sub)],
    &[("*", i64::checked_mul)],
];

fn power_of_two(exponent: i64) -> Option<i64> {
    2i64.checked_pow(exponent.try_into().ok()?)
}

pub fn evaluate(text: &[u8]) -> Result<i64, Fault> {
    let mut parser = Parser { whole: text, rest: text, depth: 0 };
    let value = parser.binary(0)?;
    if text::trim(parser.rest).is_empty() { Ok(value) } else { Err(parser.error()) }
}

/// `value`, if it is from 0 to `max`.
pub fn within(what: &'static str, value: i64, max: i64) -> Result<i64, Fault> {
    if (0..=max).contains(&value) { Ok(value) } else { Err(Fault::OutOfRange { what, value, max }) }
}

struct Parser<'a> {
    whole: &'a [u8],
    rest: &'a [u8],
    depth: usize,
}

impl Parser<'_> {
    fn binary(&mut self, level: usize) -> Result<i64, Fault> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut value = self.binary(level + 1)?;
        while let Some((_, apply)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            value = apply(value, self.binary(level + 1)?).ok_or_else(|| self.error())?;
        }
        Ok(value)
    }

    fn operand(&mut self) -> Result<i64, Fault> {
        self.depth += 1;
        let value = if self.depth > MAX_DEPTH {
            return Err(self.error());
        } else if self.eat("-") {
            self.operand()?.checked_neg().ok_or_else(|| self.error())?
        } else if self.eat("+") {
            self.operand()?
        } else if self.eat("(") {
            self.enclosed(")")?
        } else {
            self.word()?
        };
        self.depth -= 1;
        Ok(value)
    }

    /// A value that must be followed by `closer`.
    fn enclosed(&mut self, closer: &str) -> Result<i64, Fault> {
        let value = self.binary(0)?;
        if self.eat(closer) { Ok(value) } else { Err(self.error()) }
    }

    /// A number, or a call.
    fn word(&mut self) -> Result<i64, Fault> {
        let length = self.rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let word = String::from_utf8_lossy(&self.rest[..length]).to_ascii_lowercase();
        self.rest = &self.rest[length..];
        if let Some((_, fields)) = FUNCTIONS.iter().find(|(name, _)| *name == word && self.eat("(")) {
            let mut attribute = 0;
            for (index, field) in fields.iter().enumerate() {
                let argument = self.enclosed(if index + 1 < fields.len() { "," } else { ")" })?;
                attribute |= within(field.name, argument, field.max)? << field.shift;
            }
            return Ok(attribute);
        }
        match word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| i64::from_str_radix(digits, 16)) {
            Ok(10..) if word.starts_with('0') && !word.starts_with("0x") => Err(Fault::AmbiguousBase(word)),
            parsed => parsed.map_err(|_| self.error()),
        }
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.rest = text::trim(self.rest);
        self.rest.strip_prefix(symbol.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn error(&self) -> Fault {
        Fault::BadValue(text::excerpt(self.whole))
    }
}
