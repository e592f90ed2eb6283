/** Files as people keep them. Every comment holds the word "note". */
export const SAMPLES = [
  {
    name: 'JSON with tabs',
    format: 'json',
    text: '{\n\t"a": {\n\t\t"b": 1,\n\t\t"c": {}\n\t},\n\t"list": [\n\t\t{ "id": "x", "b": true }\n\t],\n\t"tags": ["x", "y"],\n\t"d": []\n}\n',
  },
  { name: 'minified JSON', format: 'json', text: '{"a":{"b":1,"c":{}},"list":[{"id":"x"}],"tags":["x","y"]}' },
  {
    name: 'JSON5',
    format: 'json5',
    text: `// note 1
{
    a: { // note 2, with a comma
        b: 'one', /* note 3 */
        c: {
            // note 4
        },
    },
    list: [
        { id: 'x', b: 0x10, },
        {
            id: "y" // note 5
        }
    ],
    d: { },
    tags: ['x', /* note 6 */ 'y',] // note 7
    // note 8
}
`,
  },
  {
    name: 'YAML',
    format: 'yaml',
    text: `# note 1
---
a:   # note 2
    b: 'one'   # note 3
    c: {}  # note 4

    # note 5
list:
- id: x
  b: |
    two
    lines

-   id: "y"
    c: [1, 2]
d: { b: 1, c: [] }
tags:
  - x # note 6
  - "y"
# note 7
`,
  },
  {
    name: 'TOML',
    format: 'toml',
    text: `# note 1
tags = [
  "x", # note 2
  'y',
]
d.b = 1
d.c = { b = 1, c.d = 2, c.b = 3 }

[a.c]  # note 3
  b = """
two
lines"""

# note 4
[[list]]
id = "x"

[list.c]
b = 1979-05-27

[[list]]
id = "y" # note 5

[b]
# note 6
`,
  },
  { name: 'TOML with only tables', format: 'toml', text: '# note 1\n[a]\nb = 1\n\n[a.c]\n' },
  { name: 'empty TOML', format: 'toml', text: '' },
  { name: 'YAML with only a comment', format: 'yaml', text: '# note 1\n' },
  { name: 'empty YAML', format: 'yaml', text: '' },
];

export const SAVED_AS = {
  'as it is': (text) => text,
  'with a BOM and CRLF': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  'without the last line break': (text) => text.replace(/\n$/, ''),
  'with mixed line ends': (text) => text.replace(/\n(?=.*[bd])/g, '\r\n'),
};
