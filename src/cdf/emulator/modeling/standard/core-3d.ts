import {
  type Concept,
  type Concepts,
  DESCRIBED,
  each,
  flag,
  integer,
  integers,
  link,
  links,
  number,
  numbers,
  oneOf,
  text,
  texts,
  time,
} from "./concept.js";

const space = "cdf_cdm_3d";
const container = { space };
const type = oneOf("CAD PointCloud Image360");
const placed = {
  object3D: link("Cognite3DObject"),
  model3D: link("CogniteCADModel"),
  revisions: links("CogniteCADRevision", 100),
};
const transformation: Concept = {
  usedFor: "all",
  stored: {
    ...each("translationX translationY translationZ scaleX scaleY scaleZ", number()),
    ...each("eulerRotationX eulerRotationY eulerRotationZ", number()),
  },
};

function model(kind: string, reverse: Concept["reverse"]): Concept {
  const container = { space, externalId: "Cognite3DModel" };
  return { parents: ["Cognite3DModel"], container, only: ["type", kind], reverse };
}

function revision(kind: string, more: Concept = { stored: { revisionId: integer() } }): Concept {
  const container = { space, externalId: "Cognite3DRevision" };
  return { parents: ["Cognite3DRevision"], container, only: ["type", kind], ...more };
}

/** The 3D views of `cdf_cdm`, whose containers are in a space of their own. */
export const CORE_3D: Concepts = {
  Cognite3DTransformation: { container, ...transformation },
  CogniteCubeMap: { container, stored: each("front back left right top bottom", link("CogniteFile")) },
  Cognite3DObject: {
    parents: DESCRIBED,
    container,
    stored: each("xMin xMax yMin yMax zMin zMax", number()),
    reverse: {
      asset: ["CogniteAsset", "object3D", "single"],
      cadNodes: ["CogniteCADNode", "object3D"],
      pointCloudVolumes: ["CognitePointCloudVolume", "object3D"],
    },
    edges: { images360: ["image-360-annotation", "Cognite360ImageAnnotation", "Cognite360Image"] },
  },
  Cognite3DModel: { parents: DESCRIBED, container, stored: { type, thumbnail: link("CogniteFile") } },
  CogniteCADModel: model("CAD", { revisions: ["CogniteCADRevision", "model3D"] }),
  CognitePointCloudModel: model("PointCloud", { revisions: ["CognitePointCloudRevision", "model3D"] }),
  Cognite360ImageModel: model("Image360", { collections: ["Cognite360ImageCollection", "model3D"] }),
  Cognite3DRevision: {
    container,
    stored: {
      type,
      status: oneOf("Queued Processing Done Failed"),
      published: flag(),
      model3D: link("Cognite3DModel"),
    },
  },
  CogniteCADRevision: revision("CAD"),
  CognitePointCloudRevision: revision("PointCloud"),
  Cognite360ImageCollection: revision("Image360", { parents: [...DESCRIBED, "Cognite3DRevision"] }),
  CogniteCADNode: {
    parents: DESCRIBED,
    container,
    stored: { ...placed, cadNodeReference: text(), treeIndexes: integers(), subTreeSizes: integers() },
  },
  CognitePointCloudVolume: {
    parents: DESCRIBED,
    container,
    stored: {
      ...placed,
      volumeReferences: texts(),
      volumeType: oneOf("Cylinder Box"),
      volume: numbers(),
      formatVersion: text(),
    },
  },
  Cognite360Image: {
    parents: ["Cognite3DTransformation", "CogniteCubeMap"],
    container,
    stored: {
      collection360: link("Cognite360ImageCollection"),
      station360: { ...link("Cognite360ImageStation"), identifier: "group3d" },
      takenAt: time(),
    },
  },
  Cognite360ImageStation: {
    parents: DESCRIBED,
    container: { space, externalId: "Cognite3DGroup" },
    only: ["groupType", "Station360"],
    stored: { groupType: oneOf("Station360") },
  },
  Cognite360ImageAnnotation: {
    parents: ["CogniteAnnotation"],
    container,
    usedFor: "edge",
    stored: { polygon: numbers(), formatVersion: text() },
  },
};

const connection = ["cdf3dEntityConnection", "Cdf3dConnectionProperties"] as const;

/** By space: the 3D models from before the core model, on which scenes and older asset views build. */
export const OLDER_3D: Record<string, Concepts> = {
  cdf_3d_schema: {
    Cdf3dEntity: { version: "1", edges: { inModel3d: [...connection, "Cdf3dModel"] } },
    Cdf3dModel: {
      version: "1",
      stored: { name: text() },
      edges: { entities: [...connection, "Cdf3dEntity", "inwards"] },
    },
    Cdf3dConnectionProperties: {
      version: "1",
      usedFor: "edge",
      stored: each("revisionId revisionNodeId", { ...integer(), nullable: false }),
    },
    Transformation3d: transformation,
  },
  cdf_360_image_schema: {
    Image360Collection: { stored: { label: text() } },
    Station360: { stored: { label: text() } },
    Image360: {
      parents: ["Transformation3d"],
      stored: {
        ...each("cubeMapFront cubeMapBack cubeMapLeft cubeMapRight cubeMapTop cubeMapBottom", {
          type: { type: "file" },
        }),
        collection360: link("Image360Collection"),
        station: link("Station360"),
        timeTaken: time(),
        label: text(),
      },
    },
  },
};
