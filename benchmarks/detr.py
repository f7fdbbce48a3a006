"""The teacher's decoder too, which gives its people. They complete the training stills' labels."""

import cv2
import numpy as np
import torch

from pedbayes_ros.core.boxes import around, clip, suppress
from pedbayes_ros.training.person.lessons import DEVICE, TEACHER, published
from pedbayes_ros.training.person.teacher import LAYERS, Detr

PERSON, LEAST_SCORE, SUPPRESS_IOU = 1, 0.55, 0.7
MEAN_SIDE_PX, SIDE_STEP_PX = 560, 64


class PeopleDetr(Detr):
    def __init__(self):
        super().__init__(published(TEACHER), DEVICE)

    @torch.no_grad()
    def detect(self, image):
        """Boxes and scores, best first."""
        extent = np.array(image.shape[1::-1])
        size = np.round(extent * MEAN_SIDE_PX / np.sqrt(extent.prod()) / SIDE_STEP_PX).astype(int) * SIDE_STEP_PX
        memory = self.maps(torch.tensor(cv2.resize(image, size.tolist()), device=DEVICE)[None])[0]
        places, memory = self.places(*memory.shape[2:]), memory.flatten(2).transpose(1, 2)
        queries = self.weights["model.query_position_embeddings.weight"]
        x = torch.zeros_like(queries)[None]
        for name in (f"model.decoder.layers.{n}" for n in range(LAYERS)):
            x = self.attend(f"{name}.self_attn", x, x + queries, x + queries, x)
            x = self.feed_forward(name, self.attend(f"{name}.encoder_attn", x, x + queries, memory + places, memory))
        x = hidden = self.norm("model.decoder.layernorm", x[0])
        for n in range(2):
            hidden = self.linear(f"bbox_predictor.layers.{n}", hidden).relu_()
        shares = self.linear("bbox_predictor.layers.2", hidden).sigmoid().cpu().numpy()
        scores = self.linear("class_labels_classifier", x).softmax(-1)[:, PERSON].cpu().numpy()

        boxes = clip(around(shares[:, :2], shares[:, 2:]) * np.tile(extent, 2), extent.tolist())
        best = suppress(boxes, scores, SUPPRESS_IOU, len(boxes))
        best = best[scores[best] > LEAST_SCORE]
        return boxes[best], scores[best]
