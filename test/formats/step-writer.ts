// Writes small STEP assemblies of tetrahedra.

const CORNERS = [
  [0, 0, 0],
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
const FACES = [
  [0, 2, 1],
  [0, 1, 3],
  [0, 3, 2],
  [1, 2, 3],
];
const NORMALS = ['0.,0.,-1.', '0.,-1.,0.', '-1.,0.,0.', '1.,1.,1.'];

/** A product is `{ name, color }` for a tetrahedron with edges of 1 cm, or `{ name, components: [[product, x]] }`. */
export function step(top) {
  const entities = [];
  const add = (text) => `#${entities.push(text)}`;
  const point = (xyz) => add(`CARTESIAN_POINT('',(${xyz.map((value) => value.toFixed(1)).join()}))`);
  const axes = (x) => add(`AXIS2_PLACEMENT_3D('',${point([x, 0, 0])},$,$)`);
  const unit = add('(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.CENTI.,.METRE.))');
  const context = add(
    `(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNIT_ASSIGNED_CONTEXT((${unit})) REPRESENTATION_CONTEXT('',''))`,
  );
  const application = add("APPLICATION_CONTEXT('automotive design')");
  const productContext = add(`PRODUCT_CONTEXT('',${application},'mechanical')`);
  const definitionContext = add(`PRODUCT_DEFINITION_CONTEXT('part definition',${application},'design')`);
  const origin = axes(0);

  function addSolid(color) {
    const points = CORNERS.map(point);
    const loops = FACES.map((face) => add(`POLY_LOOP('',(${face.map((corner) => points[corner]).join()}))`));
    const faces = loops.map((loop, index) => {
      const normal = add(`DIRECTION('',(${NORMALS[index]}))`);
      const plane = add(`PLANE('',${add(`AXIS2_PLACEMENT_3D('',${points[FACES[index][0]]},${normal},$)`)})`);
      return add(`FACE_SURFACE('',(${add(`FACE_OUTER_BOUND('',${loop},.T.)`)}),${plane},.T.)`);
    });
    const solid = add(`FACETED_BREP('',${add(`CLOSED_SHELL('',(${faces.join()}))`)})`);
    if (!color) return solid;
    const wrappers = [
      "FILL_AREA_STYLE_COLOUR('',@)",
      "FILL_AREA_STYLE('',(@))",
      'SURFACE_STYLE_FILL_AREA(@)',
      "SURFACE_SIDE_STYLE('',(@))",
      'SURFACE_STYLE_USAGE(.BOTH.,@)',
      'PRESENTATION_STYLE_ASSIGNMENT((@))',
      `STYLED_ITEM('',(@),${solid})`,
      `MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',(@),${context})`,
    ];
    const rgb = add(`COLOUR_RGB('',${color.map((value) => value.toFixed(2)).join()})`);
    wrappers.reduce((inner, wrapper) => add(wrapper.replace('@', inner)), rgb);
    return solid;
  }

  const written = new Map();
  function addProduct(product) {
    if (written.has(product)) return written.get(product);
    const { name, color, components = [] } = product;
    const formation = add(
      `PRODUCT_DEFINITION_FORMATION('','',${add(`PRODUCT('${name}','${name}','',(${productContext}))`)})`,
    );
    const definition = add(`PRODUCT_DEFINITION('design','',${formation},${definitionContext})`);
    const places = components.map(([, x]) => axes(x));
    const shape =
      components.length > 0
        ? add(`SHAPE_REPRESENTATION('',(${[origin, ...places].join()}),${context})`)
        : add(`FACETED_BREP_SHAPE_REPRESENTATION('',(${origin},${addSolid(color)}),${context})`);
    add(`SHAPE_DEFINITION_REPRESENTATION(${add(`PRODUCT_DEFINITION_SHAPE('','',${definition})`)},${shape})`);
    for (const [index, [component]] of components.entries()) {
      const child = addProduct(component);
      const move = add(`ITEM_DEFINED_TRANSFORMATION('','',${origin},${places[index]})`);
      const relation = add(
        `(REPRESENTATION_RELATIONSHIP('','',${child.shape},${shape}) ` +
          `REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION(${move}) SHAPE_REPRESENTATION_RELATIONSHIP())`,
      );
      const use = add(`NEXT_ASSEMBLY_USAGE_OCCURRENCE('${index}','','',${definition},${child.definition},$)`);
      add(`CONTEXT_DEPENDENT_SHAPE_REPRESENTATION(${relation},${add(`PRODUCT_DEFINITION_SHAPE('','',${use})`)})`);
    }
    return written.set(product, { definition, shape }).get(product);
  }
  addProduct(top);

  const header = [
    "FILE_DESCRIPTION((''),'2;1')",
    "FILE_NAME('','',(''),(''),'','','')",
    "FILE_SCHEMA(('AUTOMOTIVE_DESIGN'))",
  ];
  const data = entities.map((text, index) => `#${index + 1} = ${text}`);
  return ['ISO-10303-21', 'HEADER', ...header, 'ENDSEC', 'DATA', ...data, 'ENDSEC', 'END-ISO-10303-21', ''].join(';\n');
}
