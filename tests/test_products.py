import pytest
import torch
import transformers

from fairlm_core.models.transformers.onednn import quick_products

CPU = torch.device("cpu")
SIZE = {"vocab_size": 600, "hidden_size": 512, "num_hidden_layers": 1, "num_attention_heads": 4}
CONFIGS = {
    transformers.BertForMaskedLM: transformers.BertConfig(**SIZE, intermediate_size=512),
    transformers.GPT2LMHeadModel: transformers.GPT2Config(**SIZE, bos_token_id=0, eos_token_id=0),
    transformers.LlamaForCausalLM: transformers.LlamaConfig(**SIZE, intermediate_size=512),
}


def uses_onednn(job):
    with torch.profiler.profile() as profile, quick_products(CPU):
        job()
    return any("_linear_pointwise" in event.name for event in profile.events())


@pytest.mark.parametrize("architecture", CONFIGS)
@torch.no_grad()
def test_a_model_gives_its_own_logits(architecture):
    torch.manual_seed(0)
    network, ids = architecture(CONFIGS[architecture]).eval(), torch.randint(600, (3, 7))
    for weights in network.parameters():  # biases start at zero, which would hide a lost one
        weights += torch.randn_like(weights) / 50
    with quick_products(CPU):
        quick = network(ids).logits
    torch.testing.assert_close(quick, network(ids).logits, rtol=0, atol=1e-4)
    assert uses_onednn(lambda: network(ids)) == torch.backends.mkl.is_available()


def test_gradients_other_precisions_and_the_switch_keep_the_default(monkeypatch):
    layer, states = torch.nn.Linear(512, 512), torch.ones(2, 512)
    assert not uses_onednn(lambda: layer(states).sum().backward())
    assert layer.bias.grad.tolist() == [2] * 512
    with torch.no_grad():
        assert not uses_onednn(lambda: layer.double()(states.double()))
        monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
        assert not uses_onednn(lambda: layer.float()(states))


@torch.no_grad()
def test_a_sum_that_is_no_layer_keeps_its_meaning():
    added, states, weights = torch.full((2, 512), 3.0), torch.ones(2, 512), torch.ones(512, 512)
    with quick_products(CPU):
        assert torch.addmm(added, states, weights).unique().tolist() == [515]
        assert torch.addmm(added[0], states, weights, beta=2).unique().tolist() == [518]
