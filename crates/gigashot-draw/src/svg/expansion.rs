//! Refuses, before usvg sees it, a file that would swell past reason once its references are followed.
//!
//! An element's weight is an upper bound, in about bytes, on what usvg makes of it and of all that it refers to.

use std::collections::HashMap;

use simplecss::{AttributeOperator, DeclarationTokenizer, PseudoClass, Rule, StyleSheet};
use usvg::roxmltree::{Document, Node, NodeId};

use super::SvgError;

const HEAVIEST: f64 = (256 << 20) as f64;
const ELEMENT: f64 = 256.0;
/// Text is shaped, and then becomes paths.
const LETTER: f64 = 1024.0;
/// Of elements within elements, references included.
const DEEPEST: usize = 128;
/// Of tests of a CSS selector against an element.
const MOST_TESTS: f64 = 1e9;

const TOO_DEEP: SvgError = SvgError::Limit("its elements refer to each other in a loop, or lie more than 128 deep");

pub fn check_weight(weight: f64) -> Result<(), SvgError> {
    let refusal = "with every reference followed it is over the limit of 256 MiB, or about a million elements";
    if weight <= HEAVIEST { Ok(()) } else { Err(SvgError::Limit(refusal)) }
}

/// Checks what XML's entities expand to.
pub fn check_text(text: &str) -> Result<(), SvgError> {
    let values = text.split("<!ENTITY").skip(1).filter_map(|entity| {
        let (_, quoted) = entity.split_at(entity.find(['"', '\''])?);
        Some(quoted[1..].split_once(&quoted[..1]).map(|(value, _)| value))
    });
    let mut longest = 0;
    for value in values {
        let plain = value.filter(|value| !value.contains('&'));
        longest = longest.max(plain.ok_or(SvgError::Limit("its XML entities hold other entities"))?.len());
    }
    check_weight(text.len() as f64 + longest as f64 * text.matches('&').count() as f64)
}

pub fn href<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == "href").map(|attribute| attribute.value().trim())
}

pub fn weigh(document: &Document<'_>) -> Result<f64, SvgError> {
    let styles = document.descendants().filter(|node| node.has_tag_name("style")).flat_map(|style| style.children());
    let css = String::from_iter(styles.filter_map(|text| text.text()));
    let too_intricate = SvgError::Limit("its style sheet has too many rules, or too long selectors");
    // Each fault in a sheet costs a scan from its start.
    if css.len() as f64 * css.matches([';', '{', '}', ',']).count() as f64 > 20.0 * MOST_TESTS {
        return Err(too_intricate);
    }
    let sheet = StyleSheet::parse(&css);
    let depth = document.descendants().map(|node| node.ancestors().take(DEEPEST).count()).max().unwrap_or(0);
    let tests = |rule: &Rule<'_>| {
        // A selector may try every choice of as many ancestors as it has steps.
        let steps = rule.selector.to_string().replace(" > ", "").replace(" + ", "").matches(' ').count().min(depth / 2);
        (0..steps).map(|step| (depth - step) as f64 / (step + 1) as f64).product::<f64>()
            + rule.declarations.len() as f64
    };
    let tests: f64 = sheet.rules.iter().map(tests).sum();
    let check_tests = |elements: f64| if tests * elements > MOST_TESTS { Err(too_intricate.clone()) } else { Ok(()) };
    check_tests(document.descendants().filter(Node::is_element).count() as f64)?;
    let mut scales = Scales { targets: HashMap::new(), rules: sheet.rules, known: HashMap::new() };
    scales.rules.retain(|rule| rule.declarations.iter().any(|declaration| declaration.value.contains("url(")));
    for node in document.descendants() {
        node.attribute("id").into_iter().for_each(|id| scales.targets.entry(id).or_default().push(node));
    }
    let whole = scales.load(document.root_element(), 0)?;
    check_weight(whole.weight)?;
    check_tests(whole.elements).map(|()| whole.weight)
}

/// What an element comes to.
#[derive(Clone, Copy, Default)]
struct Load {
    weight: f64,
    elements: f64,
    /// What may take a fill or a stroke.
    shapes: f64,
    /// What may take a marker.
    vertices: f64,
    depth: usize,
}

struct Scales<'a, 'input> {
    targets: HashMap<&'a str, Vec<Node<'a, 'input>>>,
    /// Those that refer to something.
    rules: Vec<Rule<'a>>,
    known: HashMap<NodeId, Load>,
}

impl<'a, 'input> Scales<'a, 'input> {
    fn load(&mut self, node: Node<'a, 'input>, depth: usize) -> Result<Load, SvgError> {
        if let Some(&known) = self.known.get(&node.id()) {
            return if depth + known.depth > DEEPEST { Err(TOO_DEEP) } else { Ok(known) };
        } else if depth > DEEPEST {
            return Err(TOO_DEEP);
        }
        let (name, mut sum) = (node.tag_name().name(), Load { elements: 1.0, ..Load::default() });
        sum.weight = ELEMENT + node.attributes().map(|attribute| attribute.value().len() as f64).sum::<f64>();
        if matches!(name, "text" | "tspan" | "textPath" | "a") {
            let words = node
                .children()
                .filter(Node::is_text)
                .flat_map(|text| text.text().unwrap_or_default().split_whitespace());
            sum.weight += LETTER * words.map(|word| word.len() as f64).sum::<f64>();
        }
        if matches!(name, "path" | "rect" | "circle" | "ellipse" | "line" | "polyline" | "polygon" | "text" | "tspan") {
            let data = node.attribute("d").or(node.attribute("points")).unwrap_or_default();
            (sum.shapes, sum.vertices) = (1.0, 9.0 + data.len() as f64 / 2.0);
        }
        let linked = href(node).filter(|_| name != "a").and_then(|link| self.targets.get(link.strip_prefix('#')?));
        for part in
            Vec::from_iter(node.children().filter(Node::is_element).chain(linked.into_iter().flatten().copied()))
        {
            let part = self.load(part, depth + 1)?;
            sum.add(part, 1.0);
            (sum.elements, sum.shapes, sum.vertices) =
                (sum.elements + part.elements, sum.shapes + part.shapes, sum.vertices + part.vertices);
        }
        // What is drawn by reference also inherits from where it is defined.
        let is_resource = matches!(name, "marker" | "pattern" | "mask" | "clipPath");
        for holder in node.ancestors().filter(Node::is_element).take(if is_resource { DEEPEST } else { 1 }) {
            for (property, target) in self.references(holder) {
                let times = match property {
                    "marker" | "marker-mid" => sum.vertices,
                    "marker-start" | "marker-end" | "fill" | "stroke" => sum.shapes,
                    _ => f64::from(holder == node),
                };
                // usvg does not follow a reference from within its own target.
                if times > 0.0 && !node.ancestors().any(|ancestor| ancestor == target) {
                    sum.add(self.load(target, depth + 1)?, times);
                }
            }
        }
        check_weight(sum.weight)?;
        self.known.insert(node.id(), sum);
        Ok(sum)
    }

    /// The properties of an element that name others.
    fn references(&self, node: Node<'a, 'input>) -> Vec<(&'a str, Node<'a, 'input>)> {
        let style = node.attribute("style").filter(|style| style.contains("url(")).unwrap_or_default();
        let rules = self.rules.iter().filter(|rule| rule.selector.matches(&Styled(node)));
        let declared =
            rules.flat_map(|rule| rule.declarations.iter().copied()).chain(DeclarationTokenizer::from(style));
        let attributes = node.attributes().map(|attribute| (attribute.name(), attribute.value()));
        let properties = attributes.chain(declared.map(|declaration| (declaration.name, declaration.value)));
        let ids = properties.flat_map(|(property, value)| {
            let id =
                |link: &'a str| Some(link.split(')').next()?.split_once('#')?.1.trim_end_matches([' ', '"', '\'']));
            value.split("url(").skip(1).filter_map(id).map(move |id| (property, id))
        });
        ids.flat_map(|(property, id)| self.targets.get(id).into_iter().flatten().map(move |&target| (property, target)))
            .collect()
    }
}

impl Load {
    fn add(&mut self, part: Self, times: f64) {
        (self.weight, self.depth) = (self.weight + part.weight * times, self.depth.max(part.depth + 1));
    }
}

struct Styled<'a, 'input>(Node<'a, 'input>);

impl simplecss::Element for Styled<'_, '_> {
    fn parent_element(&self) -> Option<Self> {
        self.0.parent_element().map(Self)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.0.prev_sibling_element().map(Self)
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.0.tag_name().name() == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator<'_>) -> bool {
        self.0.attribute(name).is_some_and(|value| operator.matches(value))
    }

    fn pseudo_class_matches(&self, class: PseudoClass<'_>) -> bool {
        class == PseudoClass::FirstChild && self.0.prev_sibling_element().is_none()
    }
}
