// Typesets a `Document` (see document.py) as A4 pages, or as one narrow picture.

#let data = json(bytes(sys.inputs.document))
#let picture = sys.inputs.format == "png"

#let ink = rgb("#1c2430")
#let grey = rgb("#5d6877")
#let rule = rgb("#d5dae1")
#let accent = rgb("#17527d")
#let tones = (
  good: rgb("#0d6b62"),
  fair: rgb("#3a6ea5"),
  doubtful: rgb("#a8690a"),
  bad: rgb("#ae2a2f"),
  neutral: grey,
)

#let label-text(body, fill: grey) = text(size: 7pt, tracking: 0.06em, weight: "bold", fill: fill, upper(body))

// A long unbroken word would run off the page.
#let literal(words) = words.replace(regex("\S{32}"), found => found.text + "\u{200b}").replace(regex("[\x00-\x1f]+"), " ")

#let span(it) = {
  let body = literal(it.text)
  body = if it.style == "bold" { strong(body) } else if it.style == "italic" { emph(body) } else if it.style == "code" {
    text(font: "DejaVu Sans Mono", size: 0.74em, hyphenate: false, body)
  } else { body }
  let linked = it.url != none and it.url.starts-with(regex("https?://")) and it.url.len() < 2000
  if linked { link(it.url, text(fill: accent, hyphenate: false, body)) } else { body }
}

#let spans(them) = them.map(span).join()

#let badge(it) = box(
  fill: tones.at(it.tone).lighten(88%),
  inset: (x: 3.5pt),
  outset: (y: 2.6pt),
  radius: 2pt,
  label-text(it.text, fill: tones.at(it.tone)),
)

#let prose(it) = {
  let body = spans(it.spans)
  if it.kind == "heading" { heading(level: 3, body) }
  else if it.kind == "bullet" { list.item(body) }
  else if it.kind == "note" { block(above: 0.75em, text(size: 9pt, fill: ink.lighten(18%), body)) }
  else if it.kind == "quote" {
    block(above: 1.3em, below: 0.75em, inset: (left: 9pt), outset: (y: 2pt), stroke: (left: 1.5pt + rule), body)
  } else { par(body) }
}

#let section(it) = {
  let tag = if it.badge != none { h(7pt) + box(baseline: -1.5pt, badge(it.badge)) }
  heading(level: it.level, literal(it.title) + tag)
}

#let panel(it) = block(
  width: 100%,
  fill: tones.at(it.tone).lighten(94%),
  stroke: (left: 2pt + tones.at(it.tone)),
  inset: (x: 10pt, y: 8pt),
  text(size: 11.5pt, it.blocks.map(prose).join()),
)

// Names such as "hydroxychloroquine" must break to stay inside a narrow column.
#let narrow(body) = {
  show regex("\p{Ll}{16,}"): set text(hyphenate: true)
  body
}

#let rules(_, y) = (bottom: if y == 0 { 0.7pt + ink } else { 0.4pt + rule })

#let cell(it) = if type(it) == str { literal(it) } else if type(it) == array { spans(it) } else { badge(it) }

#let ruled-table(it) = block(breakable: it.rows.len() > 7 or json.encode(it.rows).len() > 3000, {
  set text(size: 9pt, number-width: "tabular")
  set par(leading: 0.5em)
  show: narrow
  set table.cell(breakable: it.rows.any(row => json.encode(row).len() > 4000))
  table(
    columns: it.columns.map(column => if column.width == none { auto } else { column.width * 1fr }),
    align: it.columns.map(column => if column.numeric { right } else { left }),
    inset: (x, _) => (
      left: if x == 0 { 0pt } else { 5pt },
      right: if x == it.columns.len() - 1 { 0pt } else { 5pt },
      y: 5pt,
    ),
    stroke: rules,
    table.header(..it.columns.map(column => label-text(column.title))),
    ..it.rows.map(row => row.map(cell)).flatten(),
  )
})

// Shape as well as colour tells the symbols apart, for grey printers and colour-blind readers.
#let mark(symbol) = {
  let (colour, size) = (tones.at(symbol.tone), 7pt)
  box(width: size, height: size, baseline: 0.4pt, align(center + horizon, (
    up: polygon(fill: colour, (0pt, size), (size / 2, 0pt), (size, size)),
    down: polygon(fill: colour, (0pt, 0pt), (size / 2, size), (size, 0pt)),
    dot: circle(fill: colour, radius: size * 0.46),
    ring: circle(stroke: 0.8pt + colour, radius: size * 0.4),
    square: square(fill: colour.lighten(55%), size: size * 0.8),
  ).at(symbol.shape)))
}

#let marks(counts, symbols) = {
  let present = counts.zip(symbols).filter(((number, _)) => number > 0)
  if counts.sum() <= if picture { 4 } else { 5 } {
    present.map(((number, symbol)) => (mark(symbol),) * number).flatten().join(h(1.3pt))
  } else {
    present.map(((number, symbol)) => box(mark(symbol) + h(1pt) + text(size: 0.9em, str(number)))).join(" ")
  }
}

#let evidence-map(it) = block(breakable: it.rows.len() > 14, {
  set text(size: 10pt)
  show: narrow
  set par(leading: 0.4em)
  set table.cell(breakable: false)
  let name(row) = if picture { (stack(spacing: 6pt, strong(literal(row.name)), badge(row.badge)),) } else {
    (literal(row.name), badge(row.badge))
  }
  let legend = it.symbols.map(symbol => box(mark(symbol) + h(3pt) + symbol.meaning))
  block(below: 8pt, sticky: true, legend.join(h(11pt)))
  let leading = if picture { (2.3fr,) } else { (2.1fr, auto) }
  table(
    columns: leading + (1fr,) * it.columns.len(),
    align: (x, y) => if x < leading.len() { left } else { center } + if y == 0 { bottom } else { horizon },
    inset: (x, _) => (
      left: if x == 0 { 0pt } else { 2pt },
      right: if x < leading.len() { 6pt } else { 2pt },
      y: if picture { 6pt } else { 4.4pt },
    ),
    fill: (x, _) => if x >= leading.len() and calc.even(x - leading.len()) { rgb("#f5f7f9") },
    stroke: rules,
    table.header(..leading.map(_ => []), ..it.columns.map(title => text(size: if picture { 7.6pt } else { 8.5pt }, weight: "bold", title))),
    ..it.rows.map(row => name(row) + row.counts.map(counts => marks(counts, it.symbols))).flatten(),
  )
  block(above: 7pt, text(size: 8.5pt, fill: grey, it.caption))
})

#let references(it) = {
  set text(size: 8.5pt)
  set par(leading: 0.45em)
  enum(spacing: 0.75em, ..it.entries.map(spans))
}

#let renderers = (section: section, panel: panel, table: ruled-table, map: evidence-map, references: references)

#let banner = if data.banner != "" {
  block(width: 100%, fill: tones.bad, inset: 5pt, align(center, text(size: 9pt, weight: "bold", fill: white, data.banner)))
}

#set document(title: literal(data.title), author: "DeepBoner", date: none)
#set text(font: ("Libertinus Serif", "New Computer Modern Math", "DejaVu Sans Mono"), size: 10.5pt, fill: ink, lang: "en")
#set par(leading: 0.56em, spacing: 0.95em)
#set list(marker: text(fill: grey, "•"), spacing: 0.7em)
#set page(width: 125mm, height: auto, margin: 6mm, fill: white) if picture
#set page(
  paper: "a4",
  margin: (x: 21mm, top: 22mm, bottom: 22mm),
  header: banner,
  footer: context text(size: 8pt, fill: grey, data.footer + h(1fr) + counter(page).display("1 of 1", both: true)),
) if not picture

#show heading.where(level: 1): it => block(above: 22pt, below: 10pt, sticky: true, text(size: 15pt, fill: accent, it.body))
#show heading.where(level: 2): it => block(above: 19pt, below: 8pt, sticky: true, text(size: 12.5pt, it.body))
#show heading.where(level: 3): it => block(above: 14pt, below: 7pt, sticky: true, text(size: 10.5pt, style: "italic", it.body))

#if picture { banner }
#label-text(data.label, fill: accent) #h(1fr) #text(size: 9pt, fill: grey, data.byline)
#block(above: 5pt, below: 12pt, line(length: 100%, stroke: 1pt + accent))
#{
  let length = data.title.clusters().len()
  let size = if length > 400 { 11pt } else if picture or length > 140 { 14pt } else { 19pt }
  block(below: 12pt, par(leading: size * 0.48, text(size: size, weight: "bold", hyphenate: false, literal(data.title))))
}

#for part in data.parts { renderers.at(part.kind, default: prose)(part) }

#if picture { block(above: 5pt, text(size: 8.5pt, fill: grey, data.footer)) }
