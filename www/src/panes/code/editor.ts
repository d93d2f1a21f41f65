/** Shows source code, with costs beside it. It is one of the modules in page/modules.ts. */

import {
  HighlightStyle,
  StreamLanguage,
  type StreamParser,
  syntaxHighlighting,
} from "@codemirror/language";
import { c, cpp } from "@codemirror/legacy-modes/mode/clike";
import { fortran } from "@codemirror/legacy-modes/mode/fortran";
import { python } from "@codemirror/legacy-modes/mode/python";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { openSearchPanel, search, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  GutterMarker,
  gutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import styles from "./editor.css?inline";

export const address = import.meta.url;

const CUDA_WORDS =
  /^(__(global|device|host|shared|constant|managed|restrict|forceinline|launch_bounds)__|__syncthreads|(thread|block)Idx|(block|grid)Dim|warpSize)$/;

/** CUDA's keywords are marked in all C++, since ordinary C++ files hold kernels too. */
const cppAndCuda: StreamParser<unknown> = {
  ...cpp,
  token(stream, state) {
    const style = cpp.token(stream, state);
    return style !== "comment" && CUDA_WORDS.test(stream.current()) ? "keyword" : style;
  },
};

/** In the fixed form of Fortran 77, a `c` or `*` in the first column starts a comment. */
const fixedFortran: StreamParser<unknown> = {
  ...fortran,
  token: (stream, state) =>
    stream.sol() && stream.match(/^[c*].*/i) ? "comment" : fortran.token(stream, state),
};

const LANGUAGES: [RegExp, StreamParser<unknown>][] = [
  [/\.c$/, c],
  [/\.(f|for|f77|ftn)$/i, fixedFortran],
  [/\.(f90|f95|f03|f08|f18|fpp|cuf)$/i, fortran],
  [/\.(py|pyx|pyi)$/, python],
  [/\.rs$/, rust],
  // A name with no ending counts as C++, since the headers of its standard library have none.
  [/\.(c|cc|cpp|cxx|c\+\+|h|hh|hpp|hxx|tcc|inl|ipp|cu|cuh|hip|cl)$|(^|\/)[^.]+$/i, cppAndCuda],
];

const highlights = HighlightStyle.define([
  { tag: tags.keyword, class: "keyword" },
  { tag: tags.comment, class: "comment" },
  { tag: tags.string, class: "string" },
  { tag: [tags.number, tags.atom, tags.bool], class: "number" },
  { tag: [tags.typeName, tags.standard(tags.variableName)], class: "type" },
  { tag: tags.meta, class: "directive" },
]);

export interface Costs {
  /** For each line's number, the function that draws its costs. */
  lines: Map<number, () => Node>;
  /** The width of the gutter, in pixels. */
  width: number;
  focus: number;
}

class CostMarker extends GutterMarker {
  constructor(override toDOM: () => Node) {
    super();
  }
}

export class CodeView {
  readonly #view: EditorView;
  readonly #costs = new Compartment();
  #shown: { text?: string; focus?: number } = {};

  /** In a shadow root, CodeMirror styles itself in a way that the page's security policy allows. */
  constructor(
    private readonly host: HTMLElement,
    private readonly onLine: (line: number) => void,
  ) {
    const [root, sheet] = [host.attachShadow({ mode: "open" }), new CSSStyleSheet()];
    sheet.replaceSync(styles);
    root.adoptedStyleSheets = [sheet];
    this.#view = new EditorView({ root, parent: root });
  }

  get lineCount(): number {
    return this.#view.state.doc.lines;
  }

  show(path: string, text: string, { lines, width, focus }: Costs): void {
    const view = this.#view;
    if (text !== this.#shown.text) {
      view.setState(this.#stateOf(path, text));
      this.#shown = { text };
    }
    const focused =
      focus > 0 && focus <= this.lineCount ? view.state.doc.line(focus).from : undefined;
    const costs = gutter({
      class: "costs",
      lineMarker(_, { from }) {
        const draw = lines.get(view.state.doc.lineAt(from).number);
        return draw ? new CostMarker(draw) : null;
      },
    });
    const outline = Decoration.set(
      focused === undefined ? [] : Decoration.line({ class: "focus" }).range(focused),
    );
    const effects = [this.#costs.reconfigure([costs, EditorView.decorations.of(outline)])];
    if (focused !== undefined && focus !== this.#shown.focus && !this.#isInSight(focused)) {
      effects.push(
        EditorView.scrollIntoView(focused, { y: "start", yMargin: this.host.clientHeight / 4 }),
      );
    }
    this.#shown.focus = focus;
    this.host.style.setProperty("--gutter", `${width}px`);
    view.dispatch({ effects });
  }

  find(): void {
    openSearchPanel(this.#view);
  }

  close(): void {
    this.#view.destroy();
  }

  #isInSight(position: number): boolean {
    const [{ top, bottom }, { scrollTop, clientHeight }] = [
      this.#view.lineBlockAt(position),
      this.#view.scrollDOM,
    ];
    return (
      this.#shown.focus !== undefined && top >= scrollTop && bottom <= scrollTop + clientHeight
    );
  }

  #stateOf(path: string, doc: string): EditorState {
    const language = LANGUAGES.find(([ending]) => ending.test(path))?.[1];
    const choose = (view: EditorView, position: number) => {
      this.onLine(view.state.doc.lineAt(position).number);
      return true;
    };
    // Only a plain click selects a row. A drag selects text to copy.
    this.#view.scrollDOM.onclick = ({ clientY }) =>
      this.#view.state.selection.main.empty &&
      choose(this.#view, this.#view.lineBlockAtHeight(clientY - this.#view.documentTop).from);
    return EditorState.create({
      doc,
      extensions: [
        EditorState.readOnly.of(true),
        EditorView.contentAttributes.of({ "aria-label": "Source code", inputmode: "none" }),
        this.#costs.of([]),
        lineNumbers(),
        highlightSpecialChars(),
        search({ top: true }),
        keymap.of([
          ...searchKeymap,
          { key: "Enter", run: (view) => choose(view, view.state.selection.main.head) },
        ]),
        syntaxHighlighting(highlights),
        language ? StreamLanguage.define(language) : [],
      ],
    });
  }
}
