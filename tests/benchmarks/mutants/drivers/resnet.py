import jax
import jax.numpy as jnp
from flaxmodels.resnet.resnet import ResNet18

model = ResNet18(output="logits", pretrained=None, num_classes=10)
logits, variables = model.init_with_output(jax.random.key(0), jnp.ones((5, 64, 96, 3)))
