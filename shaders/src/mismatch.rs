//! Words naga's validation errors in WGSL's own terms, since naga names types by their numbers.

use naga::common::wgsl::{TryToWgsl, TypeContext};
use naga::proc::{ResolveContext, TypeResolution};
use naga::valid::{CallError, EntryPointError, ExpressionError, FunctionError, ValidationError};
use naga::{BinaryOperator, Expression, Function, Handle, Module, TypeInner};

pub(crate) fn describe(module: &Module, error: &ValidationError) -> String {
    let described = match error {
        ValidationError::Function { handle, source, .. } => {
            Scope { module, function: &module.functions[*handle] }.statement(source)
        }
        ValidationError::EntryPoint { name, source: EntryPointError::Function(source), .. } => {
            let entry = module.entry_points.iter().find(|entry| entry.name == *name);
            entry.and_then(|entry| Scope { module, function: &entry.function }.statement(source))
        }
        _ => None,
    };
    described.unwrap_or_else(|| {
        let mut cause: &dyn std::error::Error = error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        let text = cause.to_string();
        let is_handle = |word: &&str| word.starts_with('[') && word.ends_with(']');
        text.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ")
    })
}

struct Scope<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Scope<'_> {
    fn statement(&self, error: &FunctionError) -> Option<String> {
        Some(match error {
            FunctionError::Expression { source, .. } => self.expression(source)?,
            FunctionError::InvalidStoreTypes { pointer, value } => {
                format!(
                    "{} cannot be assigned to {}",
                    self.type_of(*value)?,
                    self.type_of(*pointer)?
                )
            }
            FunctionError::InvalidIfType(condition) => {
                format!("a condition must be bool, not {}", self.type_of(*condition)?)
            }
            FunctionError::InvalidCall { function, error } => {
                let called = &self.module.functions[*function];
                let types =
                    called.arguments.iter().map(|it| self.name(&self.module.types[it.ty].inner));
                let (name, types) = (called.name.as_ref()?, types.collect::<Vec<_>>().join(", "));
                match error {
                    CallError::ArgumentCount { seen, .. } => {
                        format!("`{name}` takes ({types}), but is given {seen} argument(s)")
                    }
                    CallError::ArgumentType { index, seen_expression, .. } => {
                        let (number, seen) = (index + 1, self.type_of(*seen_expression)?);
                        format!("`{name}` takes ({types}), but argument {number} is {seen}")
                    }
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    fn expression(&self, error: &ExpressionError) -> Option<String> {
        Some(match error {
            ExpressionError::InvalidBinaryOperandTypes { op, lhs_type, rhs_type, .. } => {
                let verb = match op {
                    BinaryOperator::ExclusiveOr => "joined by `^`",
                    BinaryOperator::Add => "added",
                    BinaryOperator::Subtract => "subtracted",
                    BinaryOperator::Multiply => "multiplied",
                    BinaryOperator::Divide | BinaryOperator::Modulo => "divided",
                    _ => "combined in this way",
                };
                format!("{} and {} cannot be {verb}", self.name(lhs_type), self.name(rhs_type))
            }
            ExpressionError::InvalidArgumentType(function, index, argument) => {
                let (name, ty) = (function.try_to_wgsl()?, self.type_of(*argument)?);
                format!("argument {} of `{name}` cannot be {ty}", index + 1)
            }
            ExpressionError::IndexOutOfBounds(base, index) => {
                format!("{} has no component number {}", self.type_of(*base)?, index + 1)
            }
            _ => return None,
        })
    }

    /// Of a pointer, the type that it points to.
    fn type_of(&self, expression: Handle<Expression>) -> Option<String> {
        let Function { local_variables, arguments, expressions, .. } = self.function;
        let context = ResolveContext::with_locals(self.module, local_variables, arguments);
        let mut types = naga::front::Typifier::new();
        types.grow(expression, expressions, &context).ok()?;
        let ty = types.get(expression, &self.module.types);
        let pointee = ty.pointer_base_type();
        Some(self.name(pointee.as_ref().map_or(ty, |it| it.inner_with(&self.module.types))))
    }

    fn name(&self, ty: &TypeInner) -> String {
        match ty {
            TypeInner::Struct { .. } => "a struct".to_owned(),
            _ => self.module.to_ctx().type_resolution_to_string(&TypeResolution::Value(ty.clone())),
        }
    }
}
