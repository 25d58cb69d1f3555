// The report's typesetting. All content arrives as JSON strings, which Typst prints and never evaluates.
#let report = json(bytes(sys.inputs.content))
#let (accent, quiet, rule) = (rgb("#0b4a8a"), luma(75), luma(200))

#set document(
  title: report.title,
  author: if report.author == "" { () } else { report.author },
  date: datetime(year: report.day.at(0), month: report.day.at(1), day: report.day.at(2)),
)
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, lang: "en", region: "gb", ligatures: false)
#set par(leading: 0.58em, spacing: 0.95em)
#set list(spacing: 0.75em)
#set page(
  paper: report.paper,
  margin: (x: ((if report.paper == "a4" { 210 } else { 215.9 }) - report.width) * 0.5mm, top: 20mm, bottom: 22mm),
  footer: context if here().page() > 1 {
    set text(size: 8.5pt, fill: quiet)
    report.footer + h(1fr) + [Page #here().page() of #counter(page).final().first()]
  },
)
#let numbered(..numbers) = if numbers.pos().len() < 3 { numbering("1.1", ..numbers) }
#set heading(numbering: if report.has_contents { numbered })
#show heading: set text(fill: accent)
#show heading.where(level: 1): set text(size: 16pt)
#show heading.where(level: 1): set block(above: 1.7em, below: 0.8em)
#show heading.where(level: 2): set text(size: 12.5pt)
#show heading.where(level: 2): set block(above: 1.5em, below: 0.7em)
#show heading.where(level: 3): it => block(above: 1.3em, below: 0.7em, sticky: true, it.body)

#show figure: set block(above: 1.4em, below: 0.6em)
#show figure.where(kind: table): set block(breakable: true)
#set figure(gap: 0.6em)
#set figure.caption(position: top, separator: ". ")
#show figure.caption: it => block(width: 100%, sticky: true, align(left, text(size: 10pt, weight: "bold", it)))

// A word longer than its line may break between any two letters, with no hyphen added to a name.
#let fit(words, longest: 45) = {
  if words.split().any(word => word.clusters().len() > longest) {
    words.split(" ").map(word => {
      if word.clusters().len() > longest { word.clusters().map(box).join() } else { word }
    }).join(" ")
  } else { words }
}

#let small-print(words) = par(leading: 0.45em, text(size: 9pt, fill: quiet, words))

#let call-out(colour, label, body) = block(
  width: 100%,
  inset: (x: 9pt, y: 7pt),
  fill: colour.lighten(93%),
  stroke: (left: 2pt + colour),
  text(size: 10pt, if label != none { strong(label) + " " } + body),
)

#let print-table(item) = {
  let cell(column, parts) = {
    let longest = calc.floor(column.width * 1.9)
    fit(parts.first(), longest: longest)
    for (detail, beside) in parts.slice(1).zip((item.intervals_beside, false)).filter(pair => pair.first() != "") {
      if beside { " " } else { linebreak() }
      text(size: 8pt, fill: quiet, fit(detail, longest: longest))
    }
  }
  let body = {
    set text(size: 9pt, number-width: "tabular")
    set par(leading: 0.45em)
    set table.cell(breakable: false)
    table(
      columns: item.columns.map(column => column.width * 1fr),
      align: (x, y) => (if item.columns.at(x).right { right } else { left }) + (if y == 0 { bottom } else { top }),
      inset: (x, y) => {
        let follows-figures = x > 0 and item.columns.at(x - 1).right and not item.columns.at(x).right
        (left: if follows-figures { 9pt } else { 3.5pt }, right: 3.5pt, y: 3.8pt)
      },
      stroke: (x, y) => (top: if y < 2 { 0.7pt + luma(60) } else { 0.3pt + rule }, bottom: 0.3pt + rule),
      table.header(..item.columns.map(column => strong(cell(column, (column.label,))))),
      ..item.rows.map(row => item.columns.zip(row).map(pair => cell(..pair))).flatten(),
      // As a footer, the caption cannot be left alone at the top of a page.
      ..if item.caption != "" {
        let caption = text(fill: quiet, number-width: "proportional", fit(item.caption))
        let look = (colspan: item.columns.len(), align: left, inset: (x: 0pt, top: 6pt), stroke: (bottom: none))
        (table.footer(repeat: false, table.cell(..look, caption)),)
      },
    )
  }
  // A short table stays on one page.
  context block(
    above: 1.4em,
    below: 1.4em,
    breakable: measure(body, width: report.width * 1mm).height > 95mm,
    figure(body, kind: table, caption: fit(item.title)),
  )
}

#let print-figure(item) = context {
  let drawing = image.with(bytes(item.svg), format: "svg", alt: (item.title + ". " + item.caption).trim())
  let tall = measure(drawing(width: item.width * 1mm)).height > 195mm
  block(above: 1.4em, below: 1.4em, breakable: false, {
    figure(if tall { drawing(height: 195mm) } else { drawing(width: item.width * 1mm) }, kind: image, caption: fit(item.title))
    small-print(fit(item.caption) + linebreak() + text(size: 8pt, fit(item.source)))
  })
}

#let print(item) = {
  if item.kind == "heading" { heading(level: item.level, fit(item.text)) }
  if item.kind == "aside" { block(above: 1.3em, below: 0.7em, sticky: true, strong(emph(fit(item.text)))) }
  if item.kind == "paragraph" {
    let words = (if item.quiet { small-print } else { par })(fit(item.text))
    // A lead-in stays with its list.
    if item.text.ends-with(":") { block(sticky: true, words) } else { words }
  }
  if item.kind == "notice" {
    block(breakable: false, if item.warning {
      call-out(rgb("#a85a00"), "Caution.", fit(item.text))
    } else { call-out(accent, none, fit(item.text)) })
  }
  if item.kind == "list" and item.items != () {
    let entries = item.items.map(((label, rest)) => if label != "" { strong(fit(label)) + " " } + fit(rest))
    if item.numbered { enum(tight: false, ..entries) } else { list(..entries) }
  }
  if item.kind == "claims" and item.items != () {
    let entries = item.items.map(((label, claim, figures)) => block(breakable: false, {
      text(fill: accent, weight: "bold", label + ".") + " " + strong(fit(claim))
      if figures != "" { linebreak() + text(size: 10pt, fit(figures)) }
    }))
    if item.start == none { list(..entries) } else { enum(tight: false, start: item.start, ..entries) }
  }
  if item.kind == "table" { print-table(item) }
  if item.kind == "figure" { print-figure(item) }
}

#let print-chapter(chapter) = {
  let is-plain = chapter.front or not report.has_contents
  show heading.where(level: 1): set text(size: 13pt) if is-plain
  show heading.where(level: 1): set block(above: 1.3em, below: 0.7em) if is-plain
  heading(level: 1, ..if chapter.front { (numbering: none, outlined: false) }, fit(chapter.title))
  if chapter.note != () { call-out(luma(70), "Auditor’s note.", chapter.note.map(fit).join(parbreak())) }
  chapter.blocks.map(print).join()
  if chapter.listing != "" {
    set text(font: "DejaVu Sans Mono", size: 8pt)
    let lines = chapter.listing.trim().split("\n").map(line => fit(line, longest: 85))
    block(width: 100%, inset: 8pt, fill: luma(246), lines.join(linebreak()))
  }
}

#show title: set text(size: 20pt, fill: accent)
#title(fit(report.title, longest: 36))
#block(width: 100%, inset: (bottom: 7pt), stroke: (bottom: 0.5pt + rule), {
  set text(size: 9.5pt)
  let fact((label, value)) = {
    let words = text(fill: quiet, label + ":" + sym.space.nobreak) + fit(value)
    if value.len() < 50 { box(words) } else { words }
  }
  report.facts.map(fact).join(h(1em) + " ")
})
#report.chapters.filter(chapter => chapter.front).map(print-chapter).join()
#if report.has_contents { pagebreak(weak: true) + outline(depth: 1) }
#report.chapters.filter(chapter => not chapter.front).map(print-chapter).join()
