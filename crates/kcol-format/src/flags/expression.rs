//! A flag's value: whole numbers, C's operators, variables and functions.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::FlagFault;
use crate::text;

/// The deepest nesting of brackets, signs and calls.
const MAX_DEPTH: usize = 32;
/// The most bytes of functions that one value may run, since calls can multiply at each level.
const MAX_CALLED_BYTES: usize = 1 << 16;

/// The bit field of the attribute that one argument of a function sets.
struct Field {
    name: &'static str,
    max: i64,
    shift: u32,
}

const TYPE: Field = Field { name: "the type", max: 0x1F, shift: 0 };
/// The functions that a file may use without defining them.
const DEFAULT_FUNCTIONS: [(&str, &[Field]); 3] = [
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

/// An operator's symbol and its function, which gives `None` on overflow or division by zero.
type Operator = (&'static str, fn(i64, i64) -> Option<i64>);

/// From the lowest precedence to the highest.
const OPERATORS: [&[Operator]; 10] = [
    &[("||", |a, b| Some((a != 0 || b != 0).into()))],
    &[("&&", |a, b| Some((a != 0 && b != 0).into()))],
    &[("|", |a, b| Some(a | b))],
    &[("^", |a, b| Some(a ^ b))],
    &[("&", |a, b| Some(a & b))],
    &[("==", |a, b| Some((a == b).into())), ("!=", |a, b| Some((a != b).into()))],
    &[
        ("<=", |a, b| Some((a <= b).into())),
        (">=", |a, b| Some((a >= b).into())),
        ("<", |a, b| Some((a < b).into())),
        (">", |a, b| Some((a > b).into())),
    ],
    &[("<<", |a, b| a.checked_mul(power_of_two(b)?)), (">>", |a, b| Some(a.div_euclid(power_of_two(b)?)))],
    &[("+", i64::checked_add), ("-", i64::checked_sub)],
    &[("*", i64::checked_mul), ("/", i64::checked_div), ("%", i64::checked_rem)],
];

fn power_of_two(exponent: i64) -> Option<i64> {
    2i64.checked_pow(exponent.try_into().ok()?)
}

/// What a file has defined so far, by name in lower case.
#[derive(Default)]
pub struct Scope {
    pub variables: FxHashMap<String, Variable>,
    /// Each function's expression, or the fault that calling it is.
    pub functions: FxHashMap<String, Result<Vec<u8>, FlagFault>>,
}

pub struct Variable {
    pub value: i64,
    pub line: usize,
    pub is_used: Cell<bool>,
}

impl Scope {
    pub fn evaluate(&self, text: &[u8]) -> Result<i64, FlagFault> {
        let budget = &Cell::new(MAX_CALLED_BYTES);
        Parser { scope: self, arguments: &[], budget, whole: text, rest: text, depth: 0 }.finish()
    }
}

/// `value`, if it is from 0 to `max`.
pub fn within(what: &'static str, value: i64, max: i64) -> Result<i64, FlagFault> {
    if (0..=max).contains(&value) { Ok(value) } else { Err(FlagFault::OutOfRange { what, value, max }) }
}

struct Parser<'a> {
    scope: &'a Scope,
    /// The values of `$1`, `$2` and so on.
    arguments: &'a [i64],
    /// What is left of [`MAX_CALLED_BYTES`].
    budget: &'a Cell<usize>,
    whole: &'a [u8],
    rest: &'a [u8],
    depth: usize,
}

impl Parser<'_> {
    fn finish(mut self) -> Result<i64, FlagFault> {
        let value = self.conditional()?;
        if text::trim(self.rest).is_empty() { Ok(value) } else { Err(self.error()) }
    }

    fn conditional(&mut self) -> Result<i64, FlagFault> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        self.depth += 1;
        let if_true = self.enclosed(":")?;
        let if_false = self.conditional()?;
        self.depth -= 1;
        Ok(if condition == 0 { if_false } else { if_true })
    }

    fn binary(&mut self, level: usize) -> Result<i64, FlagFault> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut value = self.binary(level + 1)?;
        while let Some((_, apply)) = operators.iter().find(|(symbol, _)| self.eat_operator(symbol)) {
            value = apply(value, self.binary(level + 1)?).ok_or_else(|| self.error())?;
        }
        Ok(value)
    }

    fn operand(&mut self) -> Result<i64, FlagFault> {
        self.depth += 1;
        let value = if self.depth > MAX_DEPTH {
            return Err(self.error());
        } else if self.eat("-") {
            self.operand()?.checked_neg().ok_or_else(|| self.error())?
        } else if self.eat("+") {
            self.operand()?
        } else if self.eat("~") {
            !self.operand()?
        } else if self.eat("!") {
            (self.operand()? == 0).into()
        } else if self.eat("(") {
            self.enclosed(")")?
        } else {
            self.word()?
        };
        self.depth -= 1;
        Ok(value)
    }

    /// A value that must be followed by `closer`.
    fn enclosed(&mut self, closer: &str) -> Result<i64, FlagFault> {
        let value = self.conditional()?;
        if self.eat(closer) { Ok(value) } else { Err(self.error()) }
    }

    /// A number, an argument, a variable or a call.
    fn word(&mut self) -> Result<i64, FlagFault> {
        let (word, rest) = split_word(self.rest);
        self.rest = rest;
        if self.eat("(") {
            return self.call(&word);
        }
        if let Some(position) = word.strip_prefix('$').and_then(|digits| digits.parse::<usize>().ok()) {
            return self.arguments.get(position.wrapping_sub(1)).copied().ok_or_else(|| self.error());
        }
        if let Some(variable) = self.scope.variables.get(&word) {
            variable.is_used.set(true);
            return Ok(variable.value);
        }
        match word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| i64::from_str_radix(digits, 16)) {
            Ok(10..) if word.starts_with('0') && !word.starts_with("0x") => Err(FlagFault::AmbiguousBase(word)),
            parsed => parsed.map_err(|_| self.error()),
        }
    }

    fn call(&mut self, name: &str) -> Result<i64, FlagFault> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return Err(self.error());
            }
            arguments.push(self.conditional()?);
        }
        if let Some(function) = self.scope.functions.get(name) {
            let body = function.as_deref().map_err(FlagFault::clone)?;
            self.budget.set(self.budget.get().checked_sub(body.len()).ok_or(FlagFault::TooManyCalls)?);
            return Parser { arguments: &arguments, whole: body, rest: body, ..*self }.finish();
        }
        let default =
            DEFAULT_FUNCTIONS.iter().find(|(known, fields)| *known == name && fields.len() == arguments.len());
        let (_, fields) = default.ok_or_else(|| self.error())?;
        let bits = |(field, argument): (&Field, i64)| Ok(within(field.name, argument, field.max)? << field.shift);
        fields.iter().zip(arguments).map(bits).sum()
    }

    /// As [`Self::eat`], but it does not take the first half of `&&` or `||`.
    fn eat_operator(&mut self, symbol: &str) -> bool {
        let is_half = matches!((symbol, text::trim(self.rest)), ("&", [b'&', b'&', ..]) | ("|", [b'|', b'|', ..]));
        !is_half && self.eat(symbol)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.rest = text::trim(self.rest);
        self.rest.strip_prefix(symbol.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn error(&self) -> FlagFault {
        FlagFault::BadValue(text::excerpt(self.whole))
    }
}

/// The number or identifier that `text` starts with, in lower case, and what follows it.
pub fn split_word(text: &[u8]) -> (String, &[u8]) {
    let length = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(byte)).count();
    (String::from_utf8_lossy(&text[..length]).to_ascii_lowercase(), text::trim(&text[length..]))
}
